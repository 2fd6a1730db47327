package student

import "math"

// Feed is one of the four kinds of input.
type Feed uint8

// The feeds.
const (
	Enrolment Feed = iota
	Grades
	Attendance
	Fees
	FeedCount
)

func (f Feed) String() string { return [...]string{"enrolment", "grades", "attendance", "fees"}[f] }

// Kind says what a fact is about. The values are stored, so new ones go at the end.
type Kind uint8

// The kinds, with the fields of Fact that each uses.
const (
	KindStatus    Kind = iota // Code
	KindIndex                 // Value: the given term_index
	KindGroup                 // Text
	KindAttribute             // Subject: its name; Text
	KindGrade                 // Subject: the course; Text: the mark; Weight: credits
	KindTotals                // Subject: the course, if any; Value: attended; Weight: scheduled
	KindMeeting               // Subject: the course, if any; Meeting; Code
	KindArrears               // Value: months
	KindInvoice               // no Term; Subject: the invoice; Value: due date as a DayNumber; Weight: outstanding
	KindErasure               // drops every fact of the student that arrived before it
	KindCount
)

// Code is an enrolment status or an attendance mark. The values are stored.
type Code uint8

// Enrolment statuses.
const (
	Enrolled Code = iota + 1
	OnLeave
	Withdrawn
	TransferredOut
	Graduate
	Dead
)

// Attendance marks.
const (
	Present Code = iota + 1
	Late
	Absent
	Excused
)

// Retracted is the Code of a version that takes its fact back, whatever the kind.
const Retracted Code = 7

// How input spells the codes, each at its Code.
var (
	StatusWords = []string{"", "enrolled", "leave", "withdrawn", "transferred", "graduated", "deceased"}
	MarkWords   = []string{"", "present", "late", "absent", "excused"}
)

// Newest is the Time of an undated row in a file.
const Newest = math.MaxInt64

// Fact is one version of one thing known about a student. Term, Kind, Subject and Meeting say which
// thing. It holds no pointers, so millions of them cost the garbage collector nothing.
type Fact struct {
	Time          int64 // Unix nanoseconds: when the source recorded it or, if Undated, when Kafka did
	Value, Weight float64
	Term          Name
	Subject       Name
	Meeting       Name
	Text          Name
	Kind          Kind
	Code          Code
	Undated       bool
}

func (f *Fact) sameThing(g *Fact) bool {
	return f.Subject == g.Subject && f.Meeting == g.Meeting && f.Kind == g.Kind && f.Term == g.Term
}

// CanMove reports whether the fact could change its student's score in a term. That term's own
// grades and attendance cannot: they wait for the next boundary.
func (f *Fact) CanMove(term int) bool {
	if f.Kind <= KindAttribute {
		return f.Term <= TermName(term) || f.Code == Dead || f.Code == Retracted
	}
	return f.Term < TermName(term)
}
