package student

import (
	"math"
)

// Grades is the feed of each course's final mark.
const Grades Feed = 1

const (
	gradeCourse = firstOwnField + iota
	gradeMark
	gradeCredits
)

// KindGrade keeps the course in Subject, the mark in Text and the credits in Weight.
const KindGrade Kind = 4

// MaxCredits is the most that one course may have.
const MaxCredits = 10_000

// The covariates of grades.
const (
	GPA             Covariate = 1
	GPAChange       Covariate = 2
	CumulativeGPA   Covariate = 3
	Credits         Covariate = 4
	PassRate        Covariate = 5
	DFWCount        Covariate = 6
	EarlierCredits  Covariate = 9
	MeanTermCredits Covariate = 10
	CreditsChange   Covariate = 11
	TermsSinceGrade Covariate = 12
)

var (
	courseField = FieldSpec{
		Name: "course", Identifies: true,
		Columns: "course course_code course_id module module_code code_module class_nbr crn course_name course_title subject class section",
	}
	gradeField = FieldSpec{
		Name: "grade", Type: TypeGrade,
		Columns: "final_grade official_grade course_grade grade letter_grade letter_grade_earned crse_grade_off grde_code_final grde_code " +
			"final_mark mark marks final_score score final_result result",
	}
	creditsField = FieldSpec{
		Name: "credits", Type: TypeNumber,
		Columns: "credits_attempted attempted_credits number_of_credits_attempted credit_hours_attempted attempted_credit_hours " +
			"hours_attempted attempted_hours units_attempted units_taken unt_taken credits credit_hours credit_hrs credit_hr credit " +
			"course_credits hours_course units ects",
	}
)

var gradesFeed = feedSpec{
	name: "grades",

	fields: []FieldSpec{
		gradeCourse:  courseField,
		gradeMark:    gradeField,
		gradeCredits: creditsField,
	},
	needs: func(func(Field) bool) []Field { return []Field{FieldTerm, gradeCourse, gradeMark} },
	read:  readGrade,

	kinds: [maxKinds]*kindSpec{
		KindGrade: {write: writeGrade, covers: true, showsPresence: true, repeats: Best, combine: bestGrade},
	},
	canMove: isOfEarlierTerm,

	covariates: [CovariateCount]*covariateSpec{
		GPA: {
			name: "gpa", domain: Academic, byDefault: true,
			wording: Wording{
				Subject: "last term's GPA", Change: "one point less GPA", Step: -1,
				Reason: compared("GPA was %s last term; the average is %s.", asGPA),
			},
		},
		GPAChange: {
			name: "gpa_change", domain: Academic, byDefault: true,
			wording: Wording{
				Subject: "how the GPA has changed", Change: "a GPA that fell by one point", Step: -1,
				Reason: fell("GPA fell by %s last term.", "point"),
			},
		},
		CumulativeGPA: {
			name: "cumulative_gpa", domain: Academic,
			wording: Wording{
				Subject: "a cumulative GPA", Change: "one point less cumulative GPA", Step: -1,
				Reason: compared("Cumulative GPA is %s; the average is %s.", asGPA),
			},
		},
		Credits: {
			name: "credits", domain: Academic,
			wording: Wording{
				Subject: "last term's credit load", Change: "one credit fewer", Step: -1,
				Reason: compared("Took %s last term; the average is %s.", asCredits),
			},
		},
		PassRate: {
			name: "pass_rate", domain: Academic,
			wording: Wording{
				Subject: "the share of credits passed last term", Percent: true, Change: "ten points less of credits passed", Step: -0.1,
				Reason: compared("Passed %s of the credits taken last term; the average is %s.", asPercent),
			},
		},
		DFWCount: {
			name: "dfw_count", domain: Academic,
			wording: Wording{
				Subject: "last term's grades", Change: "one more low, failed or withdrawn grade", Step: 1,
				Reason: counted("Had %s last term.", "low, failed or withdrawn grade"),
			},
		},
		EarlierCredits: {
			name: "earlier_credits", domain: Academic,
			wording: Wording{
				Subject: "the number of credits taken so far", Change: "ten credits fewer so far", Step: -10,
				Reason: compared("Has taken %s so far; the average by now is %s.", asCredits),
			},
		},
		MeanTermCredits: {
			name: "mean_term_credits", domain: Academic,
			wording: Wording{
				Subject: "the usual credit load", Change: "a usual load of one credit fewer", Step: -1,
				Reason: compared("Usually takes %s a term; the average is %s.", asCredits),
			},
		},
		CreditsChange: {
			name: "credits_change", domain: Academic,
			wording: Wording{
				Subject: "how the credit load has changed", Change: "a load that fell by one credit", Step: -1,
				Reason: fell("Took %s fewer last term than the term before.", "credit"),
			},
		},
		TermsSinceGrade: {
			name: "terms_since_grade", domain: Academic,
			wording: Wording{
				Subject: "any grade", Change: "one more term since the latest grade", Step: 1,
				Reason: counted("Has had no grade for %s.", "term"),
			},
		},
	},
	compute:    computeGrades,
	visibility: func(h *History, period int) FeedVisibility { return h.lastTermVisibility(period, KindGrade) },

	fileWords:   "grade mark result transcript",
	fitsColumns: func(has func(FieldSpec) bool) bool { return has(gradeField) && has(courseField) },
}

func readGrade(r *RecordReader) {
	r.readTerm()
	fact := r.add(KindGrade)
	r.Require(gradeCourse)
	fact.Subject = r.name(gradeCourse)
	if r.retracts() || !r.Require(gradeMark) {
		return
	}
	fact.Text = r.name(gradeMark)
	if _, err := r.names.Grade(fact.Text); err != nil {
		r.Fail(UnknownValue, gradeMark, err.Error())
	}
	switch blank := r.rules.Scale.BlankCredits; {
	case r.Has(gradeCredits):
		fact.Weight = r.Number(gradeCredits, 0, MaxCredits)
	case blank != nil:
		fact.Weight = *blank
	default:
		fact.Weight = 1
	}
}

// GivesCredits reports whether a record of the grades feed has credits of its own.
func GivesCredits(record Record) bool { return len(record[gradeCredits]) > 0 }

func writeGrade(w fieldWriter, f Fact) {
	w.name(gradeCourse, f.Subject)
	w.name(gradeMark, f.Text)
	w.number(gradeCredits, f.Weight)
}

func computeGrades(h *History, row rowSpec, c *covariateValues) bool {
	c[CumulativeGPA] = h.cumulativeGPA(h.periods[row.period].at, row.known)
	computeEarlierCredits(h, row, c)
	if row.period == 0 {
		return false
	}

	var last marks
	last.add(h.names, row.known, h.termOf(row.period-1))
	c[GPA] = last.gpa()
	if last.attempts > 0 {
		c[Credits] = tidy(last.attempted)
		c[PassRate] = tidy(last.passed / last.attempted)
		c[DFWCount] = float64(last.dfw)
	}
	if row.period > 1 {
		var before marks
		before.add(h.names, row.known, h.termOf(row.period-2))
		c[GPAChange] = tidy(c[GPA] - before.gpa())
		if before.attempts > 0 {
			c[CreditsChange] = tidy(c[Credits] - before.attempted)
		}
	}
	return last.count > 0
}

// computeEarlierCredits fills in the covariates that sum up the student's whole time at the college.
func computeEarlierCredits(h *History, row rowSpec, c *covariateValues) {
	period := &h.periods[row.period]
	credits := 0.0
	lastGraded := NoTerm
	for i := range period.at {
		for grade := range row.known.all(h.terms[i].of(KindGrade)) {
			credits += grade.Weight
			lastGraded = h.terms[i].term
		}
	}
	if lastGraded == NoTerm {
		return
	}
	c[EarlierCredits] = tidy(credits)
	c[TermsSinceGrade] = float64(h.rules.Calendar.Steps(lastGraded+1, period.Term))
	if row.period > 0 {
		c[MeanTermCredits] = tidy(credits / float64(row.period))
	}
}

// marks sums grades over one or more terms.
type marks struct {
	count, attempts, dfw int
	points, graded       float64 // credit-weighted points, and the credits that have points
	attempted, passed    float64 // credits
}

func (m *marks) add(names *Names, known asOf, t *termFacts) {
	for fact := range known.all(t.of(KindGrade)) {
		grade, err := names.Grade(fact.Text)
		if err != nil {
			continue // stored under an earlier scale, and meaningless on this one
		}
		credits := fact.Weight
		m.count++
		if !math.IsNaN(grade.Points) {
			m.weigh(grade.Points, credits)
		}
		if !grade.Attempted {
			continue
		}
		m.attempts++
		m.attempted += credits
		if grade.Passed {
			m.passed += credits
		}
		if grade.Low || !grade.Passed {
			m.dfw++
		}
	}
}

func (m *marks) weigh(points, credits float64) {
	m.points += float64(points * credits) // the conversion forbids a fused multiply-add
	m.graded += credits
}

// gpa is NaN when no credit has points.
func (m *marks) gpa() float64 { return tidy(m.points / m.graded) }

// cumulativeGPA is the GPA over every term before terms[at], optional ones too.
func (h *History) cumulativeGPA(at int, known asOf) float64 {
	var all marks
	if h.rules.Scale.Retakes == AllAttempts {
		for i := range at {
			all.add(h.names, known, &h.terms[i])
		}
	} else {
		for _, a := range h.countedAttempts(at, known) {
			all.weigh(a.points, a.credits)
		}
	}
	return all.gpa()
}
