package student_test

import (
	"fmt"
	"testing"
	"time"

	"termrisk/student"
)

// BenchmarkHistory loads a student of eight terms, each with five courses of some meetings, and builds the last row.
func BenchmarkHistory(b *testing.B) {
	for _, meetings := range []int{0, 10} {
		var terms []student.Term
		for i := range 8 {
			terms = append(terms, student.Term{ID: fmt.Sprint("T", i), Starts: time.Date(2020, time.Month(1+6*i), 1, 0, 0, 0, 0, time.UTC)})
		}
		rules := &student.Rules{Calendar: student.NewCalendar(terms, time.UTC, 14), Scale: student.Scale{Letters: student.USLetters()}}
		names := student.NewNames(rules)
		name := func(parts ...any) student.Name { return names.Intern(fmt.Append(nil, parts...)) }
		var facts []student.Fact
		for i := range terms {
			term := student.TermName(i)
			facts = append(facts, student.Fact{Kind: student.KindStatus, Term: term, Code: student.Enrolled})
			for n := range 5 * meetings {
				facts = append(facts, student.Fact{Kind: student.KindMeeting, Term: term, Subject: name("C", n%5), Meeting: name(n / 5), Code: student.Present})
			}
			for course := range 5 {
				facts = append(facts, student.Fact{Kind: student.KindGrade, Term: term, Subject: name("C", course), Text: name("B"), Weight: 3})
			}
			facts = append(facts, student.Fact{Kind: student.KindArrears, Term: term})
		}
		history := student.NewHistory(rules, names)
		b.Run(fmt.Sprint(meetings, " meetings"), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				history.Load(facts)
				history.Row("S", len(terms)-1, student.Latest)
			}
		})
	}
}
