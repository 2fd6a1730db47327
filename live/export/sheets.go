package export

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"iter"
	"slices"
	"time"

	"termrisk/consumers/journal"
	"termrisk/events"
	"termrisk/internal/output"
	"termrisk/live/query"
	"termrisk/source"
	"termrisk/student"
)

var longAgo = student.LongAgo.UnixNano()

// sheet collects rows of one feed's file.
type sheet struct {
	header []string
	fields *events.Fields
	likely student.LikelyDates
	text   bytes.Buffer
	csv    *csv.Writer
	cells  []string
	rows   int
}

// sheets turns students' facts back into the rows of a data folder.
type sheets struct {
	of       [student.FeedCount]*sheet
	retained journal.Retained
	facts    []student.Fact
	leftOut  int
}

func newSheets(rules *student.Rules, retained journal.Retained) *sheets {
	s := &sheets{retained: retained}
	for feed := range student.FeedCount {
		fields := events.NewFields(feed, rules.Attributes)
		h := &sheet{header: fields.Names(), fields: fields, likely: rules.Calendar.LikelyDates()}
		if feed == student.Enrolment && !rules.Attendance.Partial() {
			h.header = slices.DeleteFunc(h.header, func(name string) bool { return name == student.ScheduledField })
		}
		h.csv = csv.NewWriter(&h.text)
		h.cells = make([]string, len(h.header))
		s.of[feed] = h
	}
	return s
}

// set puts a space before what a spreadsheet would run as a formula. Reading a folder trims it.
func (h *sheet) set(field, value string) {
	if h.fields.TakesAnyText(h.fields.Find([]byte(field))) {
		value = source.Quote(value)
	}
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
	if first.Kind.HasTerm() {
		h.set("term", names.Text(first.Term))
	}
	if !first.Undated {
		at := time.Unix(0, first.Time)
		if at.Unix() < h.likely.From { // a placeholder, which reading would refuse
			at = student.LongAgo
		}
		h.set("time", at.UTC().Format(time.RFC3339Nano))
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

// add writes a student.
func (s *sheets) add(l *query.Loaded) {
	s.facts = s.facts[:0]
	isStudent := !events.IsNoID([]byte(l.ID))
	for _, f := range l.History.Facts() {
		if isStudent && s.isDeclared(&f, l.Names) && !f.IsDueOnPlaceholder(s.of[student.Fees].likely) {
			s.facts = append(s.facts, f)
		} else {
			s.leftOut++
		}
	}
	slices.SortStableFunc(s.facts, func(f, g student.Fact) int { return cmp.Compare(f.Term, g.Term) }) // each session's together
	for facts := range runs(s.facts, writtenTogether) {
		switch feed := facts[0].Kind.Feed(); feed {
		case student.Enrolment:
			s.addEnrolment(l, facts)
		case student.Students:
			s.addDetails(l, facts)
		default:
			for _, f := range inFileOrder(facts, true) {
				s.of[feed].row(l.ID, l.Names, f)
			}
		}
	}
}

// addDetails writes a student's part of the student table, with the values of one time in one row.
func (s *sheets) addDetails(l *query.Loaded, stored []student.Fact) {
	var facts []student.Fact
	for versions := range runs(stored, (*student.Fact).IsVersionOf) {
		facts = append(facts, inFileOrder(versions, true)...)
	}
	for _, row := range cutIntoRows(facts) {
		s.of[student.Students].row(l.ID, l.Names, row...)
	}
}

// isDeclared reports whether the configuration still has a fact's term and attribute.
func (s *sheets) isDeclared(f *student.Fact, names *student.Names) bool {
	if f.Kind.HasTerm() && names.Term(f.Term) == student.NoTerm {
		return false
	}
	namesItsField := f.Kind == student.KindAttribute || f.Kind == student.KindDetail
	return !namesItsField || slices.Contains(s.of[f.Kind.Feed()].header, names.Text(f.Subject))
}

// runs yields each stretch of facts that belong with its first.
func runs(facts []student.Fact, belongs func(f, first *student.Fact) bool) iter.Seq[[]student.Fact] {
	return func(yield func([]student.Fact) bool) {
		for len(facts) > 0 {
			n := 1
			for n < len(facts) && belongs(&facts[n], &facts[0]) {
				n++
			}
			if !yield(facts[:n:n]) {
				return
			}
			facts = facts[n:]
		}
	}
}

// writtenTogether is true of the versions of one fact, of all of a term's enrolment facts, and of the student table's.
func writtenTogether(f, g *student.Fact) bool {
	feed := f.Kind.Feed()
	shareRows := feed == g.Kind.Feed() && (feed == student.Enrolment || feed == student.Students)
	return f.IsVersionOf(g) || shareRows && f.Term == g.Term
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
