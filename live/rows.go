package live

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"slices"
	"time"

	"termrisk/events"
	"termrisk/internal/output"
	"termrisk/student"
)

// longAgo dates a version that must lose to every other, and be known at every term's start.
var longAgo = time.Date(student.FirstYear, 1, 2, 0, 0, 0, 0, time.UTC).UnixNano()

// sheet collects rows of one feed's file.
type sheet struct {
	header []string
	text   bytes.Buffer
	csv    *csv.Writer
	cells  []string
	rows   int
}

// sheets turns students' facts back into the rows of a data folder.
type sheets struct {
	of      [student.FeedCount]*sheet
	expired expiry
	facts   []student.Fact
	leftOut int // facts of terms and attributes that are no longer declared
}

func newSheets(rules *student.Rules, expired expiry) *sheets {
	s := &sheets{expired: expired}
	for feed := range student.FeedCount {
		h := &sheet{header: events.NewFields(feed, rules.Attributes).Names()}
		if feed == student.Enrolment && !rules.Attendance.Partial() {
			h.header = slices.DeleteFunc(h.header, func(name string) bool { return name == student.ScheduledField })
		}
		h.csv, h.cells, s.of[feed] = csv.NewWriter(&h.text), make([]string, len(h.header)), h
	}
	return s
}

// set puts a space before what a spreadsheet would run as a formula. Reading a folder trims it.
func (h *sheet) set(field, value string) {
	if output.LooksLikeFormula(value) {
		value = " " + value
	}
	h.cells[slices.Index(h.header, field)] = value
}

// row writes facts that share a term, a time and whether they are retractions.
func (h *sheet) row(id string, names *student.Names, facts ...student.Fact) {
	clear(h.cells)
	first := &facts[0]
	h.set("student_id", id)
	h.set("term", names.Text(first.Term))
	if !first.Undated {
		h.set("time", time.Unix(0, first.Time).UTC().Format(time.RFC3339Nano))
	}
	if first.Code == student.Retracted {
		h.set("deleted", "true")
	}
	for i := range facts {
		facts[i].WriteFields(names, h.set)
	}
	_ = h.csv.Write(h.cells) // into memory
	h.rows++
}

// add writes the loaded student.
func (s *sheets) add(l *loader, id string) {
	s.facts = s.facts[:0]
	for _, f := range l.history.Facts() {
		if f.Kind.HasTerm() && l.names.Term(f.Term) == student.NoTerm ||
			f.Kind == student.KindAttribute && !slices.Contains(s.of[student.Enrolment].header, l.names.Text(f.Subject)) {
			s.leftOut++
		} else {
			s.facts = append(s.facts, f)
		}
	}
	for rest := s.facts; len(rest) > 0; {
		head, n := rest[0], 1
		enrolment := head.Kind.Feed() == student.Enrolment
		for n < len(rest) && (sameThing(&rest[n], &head) || enrolment && rest[n].Term == head.Term && rest[n].Kind.Feed() == student.Enrolment) {
			n++
		}
		if enrolment {
			s.addEnrolment(l, id, rest[:n:n])
		} else {
			for _, f := range inFileOrder(rest[:n], true) {
				s.of[f.Kind.Feed()].row(id, l.names, f)
			}
		}
		rest = rest[n:]
	}
}

func sameThing(f, g *student.Fact) bool {
	return f.Kind == g.Kind && f.Term == g.Term && f.Subject == g.Subject && f.Meeting == g.Meeting
}

// inFileOrder makes one thing's versions mean in a file what they mean in Redis. There an undated one
// stands at its Kafka timestamp, and in a file it would count as newest. So unless it is the newest, and
// may stay undated, it is dated long ago, and the versions that it had beaten are dropped.
func inFileOrder(versions []student.Fact, mayStayUndated bool) []student.Fact {
	if versions[0].Kind == student.KindStatus { // whose beaten versions still show that the student was there, so all stay
		for i := range versions[:len(versions)-1] {
			versions[i].Undated = false
		}
		return versions
	}
	at := slices.IndexFunc(versions, func(f student.Fact) bool { return f.Undated })
	if at < 0 || at == len(versions)-1 && mayStayUndated {
		return versions
	}
	versions[at].Undated, versions[at].Time = false, longAgo
	return versions[at:]
}

// addEnrolment writes one term's enrolment facts, those of one moment in one row. Every row needs a
// status, so a field whose own status was superseded and dropped gets one that changes nothing.
func (s *sheets) addEnrolment(l *loader, id string, stored []student.Fact) {
	standIn := student.Fact{Kind: student.KindStatus, Term: stored[0].Term, Code: student.OnLeave}
	var facts []student.Fact
	for rest := stored; len(rest) > 0; {
		n := 1
		for n < len(rest) && sameThing(&rest[n], &rest[0]) {
			n++
		}
		facts = append(facts, inFileOrder(rest[:n], standIn.Undated)...)
		if latest := facts[len(facts)-1]; latest.Kind == student.KindStatus && latest.Code != student.Retracted {
			standIn = latest
		}
		rest = rest[n:]
	}
	if periods := l.history.Periods(); len(periods) > 0 && student.TermName(periods[0].Term) == standIn.Term && s.expired.couldHideIndex(&periods[0]) {
		facts = append(facts, student.Fact{Kind: student.KindIndex, Term: standIn.Term, Time: standIn.Time, Undated: standIn.Undated, Value: float64(periods[0].Count)})
	}

	// Within a moment the newest version of each thing goes in the last row, so rows are cut from the end.
	moment := func(f *student.Fact) int64 {
		if f.Undated {
			return student.Newest
		}
		return f.Time
	}
	slices.SortStableFunc(facts, func(a, b student.Fact) int {
		return cmp.Or(cmp.Compare(moment(&a), moment(&b)), cmp.Compare(b.Kind, a.Kind))
	})
	var rows [][]student.Fact
	for _, f := range slices.Backward(facts) {
		if n := len(rows) - 1; n >= 0 && moment(&rows[n][0]) == moment(&f) && (rows[n][0].Code == student.Retracted) == (f.Code == student.Retracted) &&
			!slices.ContainsFunc(rows[n], func(g student.Fact) bool { return sameThing(&f, &g) }) {
			rows[n] = append(rows[n], f)
		} else {
			rows = append(rows, []student.Fact{f})
		}
	}
	for _, row := range slices.Backward(rows) {
		if row[0].Kind != student.KindStatus && row[0].Code != student.Retracted {
			row = append(row, standIn)
		}
		s.of[student.Enrolment].row(id, l.names, row...)
	}
}
