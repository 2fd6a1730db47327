package dataset

import (
	"fmt"
	"slices"

	"termrisk/config"
	"termrisk/student"
)

// Survey is what the college's facts look like as a whole. Some faults show in no single record.
type Survey struct {
	Terms []TermSurvey // as in the calendar

	rules      *student.Rules
	exactIDs   bool
	acrossRows []error // the faults that were found on the way to the students' histories
	students   []surveyed
	scratch    []student.Coverage
}

// TermSurvey counts the students of one term.
type TermSurvey struct {
	Students int                    // with a row or, in an optional term, an enrolment record
	Covered  [student.FeedCount]int // those of them that a feed says something about

	marks                      [student.Excused + 1]int
	marked, unscheduled, known int // students with meetings, with no number to set them against, and with any attendance
}

type surveyed struct {
	id       string
	has      [student.FeedCount]bool
	terms    uint64 // a bit for each term with a status, modulo 64
	firstRow origin
}

func newSurvey(cfg *config.Config) *Survey {
	return &Survey{rules: cfg.Rules, exactIDs: cfg.ExactIDs, Terms: make([]TermSurvey, len(cfg.Rules.Calendar.Terms))}
}

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

func (s *Survey) add(id string, firstRow origin, history *student.History) {
	this := surveyed{id: id, firstRow: firstRow}
	s.scratch, this.has = history.Coverage(s.scratch[:0])
	for _, c := range s.scratch {
		this.terms |= uint64(count(c.Has[student.Enrolment])) << (c.Term % 64)
		t := TermSurvey{
			Students: count(c.HasRow || c.Has[student.Enrolment] && s.rules.Calendar.Terms[c.Term].Optional), marks: c.Marks,
			marked: count(slices.Max(c.Marks[:]) > 0), unscheduled: count(c.Unscheduled && c.HasRow), known: count(c.Has[student.Attendance]),
		}
		for feed, has := range c.Has {
			t.Covered[feed] = t.Students * count(has)
		}
		s.Terms[c.Term].merge(&t)
	}
	s.students = append(s.students, this)
}

func (t *TermSurvey) merge(other *TermSurvey) {
	t.Students += other.Students
	t.marked += other.marked
	t.unscheduled += other.unscheduled
	t.known += other.known
	for feed, n := range other.Covered {
		t.Covered[feed] += n
	}
	for mark, n := range other.marks {
		t.marks[mark] += n
	}
}

func (s *Survey) merge(other *Survey) {
	s.students = append(s.students, other.students...)
	for term := range s.Terms {
		s.Terms[term].merge(&other.Terms[term])
	}
}

// covers reports whether a feed says something about any term's students.
func (s *Survey) covers(feed student.Feed) bool {
	return slices.ContainsFunc(s.Terms, func(t TermSurvey) bool { return t.Covered[feed] > 0 })
}

// enoughStudents is how many must show a pattern before it is taken for the feed's and not for theirs.
const enoughStudents = 10

const scheduledAdvice = "give each student's meetings as scheduled on the enrolment, or under attendance.scheduled"

// Faults lists what would make covariates wrong.
func (s *Survey) Faults() (faults []error) {
	rules := &s.rules.Attendance
	for term, t := range s.Terms {
		switch id := s.rules.Calendar.Terms[term].ID; {
		case rules.Records == "" && t.marked >= enoughStudents && t.marks[student.Present] == 0 && t.marks[student.Absent] > 0:
			faults = append(faults, fmt.Errorf("in %s, %d students have attendance marks and none is present, so the feed seems to send absences only: "+
				"set attendance.records to absences and %s; if it does send every meeting, set attendance.records to all", id, t.marked, scheduledAdvice))
		case t.unscheduled > 0 && t.unscheduled*2 > t.Covered[student.Attendance]:
			faults = append(faults, fmt.Errorf("in %s, nothing says how many meetings %s had, and the feed has %s only: %s",
				id, plural(t.unscheduled, "student"), rules.Records, scheduledAdvice))
		case slices.Contains(rules.Complete, term) && t.Students > 0 && t.known == 0:
			faults = append(faults, fmt.Errorf("%s is under attendance.complete_terms and has no attendance record at all: load them, or take it off the list", id))
		}
	}
	return append(faults, s.misspeltIDs()...)
}

// SeemsOptional reports whether a term is so much smaller than its neighbours that most students must skip it.
func SeemsOptional(before, students, after int) bool { return 2*students < min(before, after) }

// Doubts lists what may be right, and deserves a look.
func (s *Survey) Doubts() (doubts []string) {
	calendar := s.rules.Calendar
	for term, t := range s.Terms {
		before, after := calendar.Previous(term), calendar.Next(term)
		if !calendar.Terms[term].Optional && before >= 0 && after < len(s.Terms) && SeemsOptional(s.Terms[before].Students, t.Students, s.Terms[after].Students) {
			doubts = append(doubts, fmt.Sprintf("%s has under half the students of the terms around it, and whoever skips it counts as having left. "+
				"If it is a summer or winter term, declare it with optional: true; if it is part of another term, list it under that term's sessions.", calendar.Terms[term].ID))
		}
		if s.rules.Attendance.Records == "" && t.marked >= enoughStudents && t.marks[student.Absent] == 0 {
			doubts = append(doubts, fmt.Sprintf("Nobody is ever absent in %s. If the feed sends presences only, set attendance.records to presences and %s.",
				calendar.Terms[term].ID, scheduledAdvice))
		}
	}
	for _, feed := range student.FeedsBesideEnrolment() {
		if feed == student.Students && s.covers(feed) { // it has applicants and former students too
			continue
		}
		var strays []string
		for _, stray := range s.students {
			if stray.has[feed] && !stray.has[student.Enrolment] {
				strays = append(strays, stray.id)
			}
		}
		if len(strays) > 0 {
			doubts = append(doubts, fmt.Sprintf("Ids in the %s feed with no enrolment: %d, such as %q. If they are other ids of enrolled students, list them under aliases.",
				feed, len(strays), slices.Min(strays)))
		}
	}
	return doubts
}
