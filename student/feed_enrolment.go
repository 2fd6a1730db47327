package student

// Enrolment is the feed that says who is at the college in each term. It alone makes rows.
const Enrolment Feed = 0

const (
	enrolmentStatus = firstOwnField + iota
	enrolmentGroup
	enrolmentIndex
	enrolmentScheduled
	firstAttributeField
)

// Enrolment's kinds of fact, with the fields of Fact that each uses.
const (
	KindStatus    Kind = 0 // Code
	KindIndex     Kind = 1 // Value: the given term_index
	KindGroup     Kind = 2 // Text
	KindAttribute Kind = 3 // Subject: its name; Text
)

// Enrolment statuses.
const (
	Enrolled Code = iota + 1
	OnLeave
	Withdrawn
	TransferredOut
	Graduate
	Dead
)

// StatusWords is how input spells the statuses, each at its Code.
var StatusWords = []string{"", "enrolled", "leave", "withdrawn", "transferred", "graduated", "deceased"}

// Enrolment's covariates.
const (
	TermsAway      Covariate = 8
	TotalTermsAway Covariate = 14
	FirstTermMonth Covariate = 15
)

// MaxTermIndex is the highest term_index that a record may give.
const MaxTermIndex = 1000

const statusColumns = "status enrolment_status enrollment_status attendance_status ests_code prog_status attendance mark"

var statusField = FieldSpec{
	Name: "status", Type: TypeWord, Words: StatusWords, Columns: statusColumns,
	// Codes that differ between systems, such as A and L, are left for the user.
	Codes: map[string]string{
		"enrolled":    "active registered current continuing el ac",
		"leave":       "on_leave leave_of_absence loa la",
		"withdrawn":   "withdrew withdrawal dropout dropped_out discontinued dismissed wd dc dm",
		"transferred": "transfer transferred_out",
		"graduated":   "graduate completed cm",
		"deceased":    "died de",
	},
}

var groupField = FieldSpec{Name: "group", Columns: "group programme program faculty school college department major"}

var enrolmentFeed = feedSpec{
	name:       "enrolment",
	otherNames: []string{"enrollment"},

	fields: []FieldSpec{
		enrolmentStatus:    statusField,
		enrolmentGroup:     groupField,
		enrolmentIndex:     {Name: "term_index", Type: TypeNumber, Columns: "term_index"},
		enrolmentScheduled: scheduledField,
	},
	hasAttributes: true,
	needs:         func(func(Field) bool) []Field { return []Field{FieldTerm, enrolmentStatus} },
	read:          readEnrolment,

	kinds: [maxKinds]*kindSpec{
		KindStatus:    {write: writeEnrolment, covers: true, repeats: AnyEnrolled, combine: leadingStatus},
		KindIndex:     {write: writeEnrolment},
		KindGroup:     {write: writeEnrolment, earlyVersions: firstValue, repeats: AnyEnrolled, combine: firstGroup},
		KindAttribute: {write: writeEnrolment, earlyVersions: firstValue},
	},
	// A death in any term takes the student off every roster, and a retraction may be of one.
	canMove: func(f Fact, term int) bool { return f.Term <= TermName(term) || f.Code == Dead || f.Code == Retracted },

	covariates: [CovariateCount]*covariateSpec{
		TermsAway: {
			name: "terms_away", domain: Academic, byDefault: true,
			wording: Wording{
				Subject: "the number of terms away", Change: "one more term away", Step: 1,
				Reason: counted("Back after %s away.", "term"),
			},
		},
		TotalTermsAway: {
			name: "total_terms_away", domain: Academic,
			wording: Wording{
				Subject: "the number of terms ever spent away", Change: "one more term ever spent away", Step: 1,
				Reason: counted("Has been away for %s in all.", "term"),
			},
		},
		FirstTermMonth: {
			name: "first_term_month", domain: Academic,
			wording: Wording{Subject: "the month of the first term", Change: "a first term one month later in the year", Step: 1},
		},
	},
	compute: computeEnrolment,

	fileWords:   "enrol regist roster",
	fitsColumns: func(has func(FieldSpec) bool) bool { return has(statusField) && has(commonFields[FieldTerm]) },
}

// readEnrolment makes a fact of each field that the record carries. A retraction takes back those
// fields or, if it carries none, all of them.
func readEnrolment(r *RecordReader) {
	r.readTerm()
	all := r.retracts() && !carriesEnrolmentField(r)
	if all || r.Has(enrolmentStatus) || !r.retracts() {
		fact := r.add(KindStatus)
		if !r.retracts() {
			fact.Code = r.Word(enrolmentStatus, StatusWords)
		}
	}
	if all || r.Has(enrolmentIndex) {
		readTermIndex(r)
	}
	if all || r.Has(enrolmentGroup) {
		fact := r.add(KindGroup)
		if !r.retracts() {
			fact.Text = r.name(enrolmentGroup)
		}
	}
	if r.rules.Attendance.Partial() && (all || r.Has(enrolmentScheduled)) {
		readAttribute(r, KindAttribute, enrolmentScheduled, Attribute{Name: ScheduledField, Type: Number})
		if !r.retracts() {
			r.Number(enrolmentScheduled, 0, MaxScheduled)
		}
	}
	readAttributes(r, KindAttribute, firstAttributeField, all)
}

// carriesEnrolmentField counts the student's meetings only if the attendance feed needs them.
func carriesEnrolmentField(r *RecordReader) bool {
	if r.hasAttribute(firstAttributeField) {
		return true
	}
	return r.Has(enrolmentStatus) || r.Has(enrolmentGroup) || r.Has(enrolmentIndex) || r.Has(enrolmentScheduled) && r.rules.Attendance.Partial()
}

func readTermIndex(r *RecordReader) {
	fact := r.add(KindIndex)
	if r.retracts() {
		return
	}
	fact.Value = r.Number(enrolmentIndex, 1, MaxTermIndex)
	if fact.Value != float64(int(fact.Value)) {
		r.Fail(OutOfRange, enrolmentIndex, "is not a whole number")
	}
}

func writeEnrolment(w fieldWriter, f Fact) {
	if w.retraction { // it takes back the fields that it carries, so any value stands in
		set := w.set
		w.set = func(field, _ string) { set(field, "1") }
		w.retraction = false
	}
	switch f.Kind {
	case KindStatus:
		w.word(enrolmentStatus, f.Code)
	case KindIndex:
		w.number(enrolmentIndex, f.Value)
	case KindGroup:
		w.name(enrolmentGroup, f.Text)
	case KindAttribute:
		w.set(w.names.Text(f.Subject), w.names.Text(f.Text))
	}
}

// firstValue keeps the version that a student who registered late is described by.
func firstValue(versions []Fact) (int, int) { return firstDated(versions, hasValue), -1 }

func computeEnrolment(h *History, row rowSpec, c *covariateValues) bool {
	calendar := h.rules.Calendar
	first := h.periods[0].Term
	term := h.periods[row.period].Term
	c[FirstTermMonth] = float64(calendar.Terms[first].Starts.Month())
	c[TotalTermsAway] = float64(calendar.Steps(first, term) - row.period)
	c[TermsAway] = 0
	if row.period > 0 {
		c[TermsAway] = float64(calendar.Steps(h.periods[row.period-1].Term, term) - 1)
	}
	return true
}
