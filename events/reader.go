package events

import (
	"time"

	"termrisk/student"
)

// Arrival is how a record came.
type Arrival struct {
	// Time, in Unix nanoseconds, is the Kafka timestamp or, for a file, now.
	Time int64
	// InFile makes an undated record count as the newest.
	InFile bool
}

// Reader checks records of one feed and turns them into facts. It is not safe for concurrent use.
type Reader struct {
	Fields *Fields
	rules  *student.Rules
	names  *student.Names

	lastNames [FirstAttribute + 1]student.Name // a field often has the same text as in the record before
	lastTerm  int                              // feeds stay in one term for long stretches
	times     timeParser
	record    Record
	problem   *Problem // the first in this record
	shared    student.Fact
	facts     []student.Fact
}

// NewReader returns a reader that interns texts in names.
func NewReader(feed student.Feed, rules *student.Rules, names *student.Names) *Reader {
	return &Reader{Fields: NewFields(feed, rules.Attributes), rules: rules, names: names}
}

// Facts returns what a record says about its student, or the first thing wrong with it. The facts
// are valid until the next call.
func (r *Reader) Facts(record Record, arrival Arrival) ([]student.Fact, *Problem) {
	r.record, r.problem, r.facts, r.shared = record, nil, r.facts[:0], student.Fact{}
	r.require(StudentID)
	r.text(StudentID)
	r.readTime(arrival)
	if r.has(Deleted) && r.boolean(Deleted) {
		r.shared.Code = student.Retracted
	}
	if (r.has(DueDate) || r.has(Outstanding)) && !r.has(MonthsInArrears) {
		r.require(Invoice)
	}
	if r.Fields.Feed != student.Fees || !r.has(Invoice) {
		r.shared.Term = r.term()
	}
	switch r.Fields.Feed {
	case student.Enrolment:
		r.enrolment()
	case student.Grades:
		r.grade()
	case student.Attendance:
		r.attendance()
	default:
		r.fees()
	}
	if r.problem != nil {
		return nil, r.problem
	}
	return r.facts, nil
}

func (r *Reader) readTime(arrival Arrival) {
	if !r.has(Time) {
		r.shared.Time, r.shared.Undated = arrival.Time, true
		if arrival.InFile {
			r.shared.Time = student.Newest
		}
		return
	}
	t, ok := r.times.parse(r.record[Time])
	if !ok {
		r.fail(Unreadable, Time, "is not an RFC 3339 time, such as 2025-01-13T09:30:00Z")
		return
	}
	const day = 24 * 60 * 60
	switch seconds := t.Unix(); {
	case seconds > arrival.Time/int64(time.Second)+day && arrival.InFile:
		r.fail(FutureTime, Time, "is over a day in the future")
	case seconds > arrival.Time/int64(time.Second)+day:
		r.fail(FutureTime, Time, "is over a day after the record's Kafka timestamp")
	case seconds < firstSecond || seconds > lastSecond:
		r.fail(OutOfRange, Time, "is out of range: it must lie between the years 1900 and 2200")
	}
	r.shared.Time = t.UnixNano()
}

var (
	firstSecond = time.Date(FirstYear, 1, 1, 0, 0, 0, 0, time.UTC).Unix()
	lastSecond  = time.Date(LastYear+1, 1, 1, 0, 0, 0, 0, time.UTC).Unix()
)

func (r *Reader) term() student.Name {
	calendar := r.rules.Calendar
	if string(r.record[Term]) != calendar.Terms[r.lastTerm].ID && r.require(Term) {
		term := calendar.Find(string(r.record[Term]))
		if term == student.NoTerm {
			r.fail(UndeclaredTerm, Term, "is not declared under terms in the configuration")
			return 0
		}
		r.lastTerm = term
	}
	return student.TermName(r.lastTerm)
}

// add starts a fact with what all the record's facts share. Its value is wanted unless it is a retraction.
func (r *Reader) add(kind student.Kind) (fact *student.Fact, wantsValue bool) {
	r.facts = append(r.facts, r.shared)
	fact = &r.facts[len(r.facts)-1]
	fact.Kind = kind
	return fact, fact.Code != student.Retracted
}

// givesScheduled reports whether an enrolment has the student's meetings, and the attendance feed needs them.
func (r *Reader) givesScheduled() bool { return r.has(Scheduled) && r.rules.Attendance.Partial() }

// retractsAll reports whether the record is a retraction that carries no field. One that carries some takes back only those.
func (r *Reader) retractsAll() bool {
	all := r.shared.Code == student.Retracted && !r.has(Status) && !r.has(Group) && !r.has(TermIndex) && !r.givesScheduled()
	for i := range r.rules.Attributes {
		all = all && !r.has(FirstAttribute+Field(i))
	}
	return all
}

func (r *Reader) enrolment() {
	all := r.retractsAll()
	if all || r.has(Status) || r.shared.Code != student.Retracted {
		if fact, wantsValue := r.add(student.KindStatus); wantsValue {
			fact.Code = r.word(Status, student.StatusWords)
		}
	}
	if all || r.has(TermIndex) {
		if fact, wantsValue := r.add(student.KindIndex); wantsValue {
			if fact.Value = r.number(TermIndex, 1, MaxTermIndex); fact.Value != float64(int(fact.Value)) {
				r.fail(OutOfRange, TermIndex, "is not a whole number")
			}
		}
	}
	if all || r.has(Group) {
		if fact, wantsValue := r.add(student.KindGroup); wantsValue {
			fact.Text = r.name(Group)
		}
	}
	if r.givesScheduled() || all && r.rules.Attendance.Partial() {
		r.attribute(Scheduled, student.Attribute{Name: student.ScheduledField, Type: student.Number})
		if r.shared.Code != student.Retracted {
			r.number(Scheduled, 0, MaxScheduled)
		}
	}
	for i, attribute := range r.rules.Attributes {
		if field := FirstAttribute + Field(i); all || r.has(field) {
			r.attribute(field, attribute)
		}
	}
}

func (r *Reader) attribute(field Field, attribute student.Attribute) {
	fact, wantsValue := r.add(student.KindAttribute)
	fact.Subject = r.names.Intern([]byte(attribute.Name))
	if !wantsValue {
		return
	}
	fact.Text = r.name(field)
	if _, ok := attribute.Read(r.names.Text(fact.Text)); !ok {
		r.fail(UnknownValue, field, "is not a "+string(attribute.Type))
	}
}

func (r *Reader) grade() {
	const maxCredits = 10_000
	fact, wantsValue := r.add(student.KindGrade)
	r.require(Course)
	fact.Subject = r.name(Course)
	if !wantsValue || !r.require(Grade) {
		return
	}
	fact.Text, fact.Weight = r.name(Grade), 1
	if _, err := r.names.Grade(fact.Text); err != nil {
		r.fail(UnknownValue, Grade, err.Error())
	}
	if r.has(Credits) {
		fact.Weight = r.number(Credits, 0, maxCredits)
	}
}

func (r *Reader) attendance() {
	r.shared.Subject = r.name(Course)
	hasTotals := r.has(Attended) || r.has(Scheduled)
	if hasTotals && r.has(Meeting) {
		r.fail(Unreadable, Meeting, "comes with totals: send meeting and status, or attended and scheduled")
	}
	if r.has(Meeting) || !hasTotals && (r.has(Status) || r.shared.Code != student.Retracted) {
		fact, wantsValue := r.add(student.KindMeeting)
		r.require(Meeting)
		if fact.Meeting = r.name(Meeting); wantsValue {
			fact.Code = r.word(Status, student.MarkWords)
		}
	} else if fact, wantsValue := r.add(student.KindTotals); wantsValue {
		fact.Value, fact.Weight = r.number(Attended, 0, MaxScheduled), r.number(Scheduled, 0, MaxScheduled)
		if fact.Value > fact.Weight {
			r.fail(OutOfRange, Attended, "is out of range: it is more than scheduled")
		}
	}
}

func (r *Reader) fees() {
	const maxMonths = 1200
	if r.has(Invoice) {
		fact, wantsValue := r.add(student.KindInvoice)
		if fact.Subject = r.name(Invoice); wantsValue {
			fact.Value, fact.Weight = r.day(DueDate), r.number(Outstanding, -MaxAmount, MaxAmount)
		}
		if !r.has(MonthsInArrears) {
			return
		}
		r.shared.Term = r.term()
	}
	if fact, wantsValue := r.add(student.KindArrears); wantsValue {
		fact.Value = r.number(MonthsInArrears, 0, maxMonths)
	}
}
