package simulate

import (
	"fmt"
	"math"
	"math/rand/v2"

	"termrisk/scoring/model"
)

// longestGap is the most terms from one of a student's rows to the next.
const longestGap = 4

var faculties = []struct {
	name, code string
	marks      float64 // the mean of its entrants
}{{"Arts", "ART", -0.25}, {"Business", "BUS", 0}, {"Engineering", "ENG", 0.1}, {"Health", "HLT", 0.25}, {"Science", "SCI", -0.1}}

// simulatedStudent is one student on their way through the college. Each has a random stream of their own, so
// students can be simulated in any order.
type simulatedStudent struct {
	*college
	*rand.Rand
	out *records // nil if only the outcome is wanted

	id      string
	faculty int
	sex     string
	// inputs is what the records say at the start of the coming term.
	inputs [inputCount]float64
	// engagement and hardship drift from term to term, and show only through the records.
	engagement, hardship float64
	invoices             []invoice
}

type invoice struct{ due, paid day }

func (c *college) admit(number int, out *records) *simulatedStudent {
	random := rand.New(rand.NewPCG(c.Seed, uint64(number)*0x9e3779b97f4a7c15))
	s := &simulatedStudent{college: c, Rand: random, out: out, id: fmt.Sprintf("S%07d", number+1)}
	s.faculty = s.IntN(len(faculties))
	s.sex = [...]string{"female", "male"}[s.IntN(2)]
	s.engagement, s.hardship = s.NormFloat64(), s.NormFloat64()
	in := &s.inputs
	in[attendance] = math.NaN()
	in[gpa] = math.NaN()
	in[gpaChange] = math.NaN()
	in[firstGeneration] = indicator(s.chance(0.35))
	marks := faculties[s.faculty].marks - 0.3*(in[firstGeneration]-0.35) + 0.97*s.NormFloat64()
	in[entryMarks] = math.Round(100*marks) / 100
	in[commuteMinutes] = math.Round(min(28*math.Exp(0.65*s.NormFloat64()), 150))
	in[deferredFees] = indicator(s.chance(0.15 + 0.2*in[firstGeneration]))
	return s
}

func (s *simulatedStudent) chance(p float64) bool { return s.Float64() < p }

func indicator(is bool) float64 {
	if is {
		return 1
	}
	return 0
}

// simulateStudent follows a student to the end, past the last recorded term, and reports whether they ever departed.
func (c *college) simulateStudent(number int, out *records) (departed bool) {
	const leaveRate, returnRate, transferShare, silentShare = 0.02, 0.06, 0.2, 0.3
	s := c.admit(number, out)
	t := 2 * (number * c.Intakes / c.Students)
	for nth := range DegreeTerms {
		now := c.terms[t]
		out.enrol(s, now, now.starts-day(7+s.IntN(21)), nth == 0)
		s.bill(now)
		departs := s.decide(nth, now)
		lastDay := now.starts + termDays + 4
		if departs && s.chance(0.4) {
			lastDay = now.starts + day(21+s.IntN(termDays-28))
		}
		s.study(nth, now, lastDay)

		gap := 1
		switch {
		case departs && s.chance(transferShare):
			out.status(s, now, lastDay, "transferred")
			return true
		case departs:
			departed = true
			if !s.chance(silentShare) {
				out.status(s, now, lastDay, "withdrawn")
			}
			if !s.chance(returnRate) {
				return true
			}
			gap = 2 + s.IntN(longestGap-1)
		case nth == DegreeTerms-1:
			out.status(s, now, lastDay, "graduated")
		case s.chance(leaveRate):
			gap = 2 + s.IntN(2)
			for _, away := range c.terms[t+1 : t+gap] {
				out.status(s, away, away.starts-10, "leave")
			}
		}
		t += gap
		s.inputs[termsAway] = float64(gap - 1)
	}
	return departed
}

// decide draws whether the student departs in this term, from the records as they stand at its start.
func (s *simulatedStudent) decide(nth int, now term) bool {
	overdue := day(0)
	for _, bill := range s.invoices {
		if bill.paid >= now.starts {
			overdue = max(overdue, now.starts-bill.due)
		}
	}
	s.inputs[monthsInArrears] = float64(overdue) / 30
	odds := logOdds(nth, &s.inputs)
	spread := shockSpread * indicator(!s.NoShock)
	s.out.truth(s, now, odds, spread)
	return s.chance(model.Sigmoid(odds + spread*s.NormFloat64()))
}

// bill issues the term's invoices, three if fees are deferred, and settles when each will be paid.
func (s *simulatedStudent) bill(now term) {
	const tuition = 2400
	s.hardship = 0.6*s.hardship + 0.8*s.NormFloat64()
	instalments := 1 + 2*int(s.inputs[deferredFees])
	struggling := s.hardship-0.35*s.engagement+0.5*s.inputs[deferredFees] > 1.2
	for i := range instalments {
		bill := invoice{due: now.starts + day(30+35*i)}
		bill.paid = bill.due - day(s.IntN(20))
		if struggling {
			bill.paid = bill.due + day(30+s.IntN(300))
		}
		s.invoices = append(s.invoices, bill)
		s.out.invoice(s, now, i, now.starts-5, bill.due, tuition/instalments)
		s.out.invoice(s, now, i, bill.paid, bill.due, 0)
	}
}

var letters = []struct {
	mark   string
	points float64
}{{"F", 0}, {"F", 0}, {"D-", 0.7}, {"D", 1}, {"D+", 1.3}, {"C-", 1.7}, {"C", 2}, {"C+", 2.3}, {"B-", 2.7}, {"B", 3}, {"B+", 3.3}, {"A-", 3.7}, {"A", 4}}

// study records the term's attendance and grades, and keeps them as next term's inputs. Whoever goes
// before the exams gets a W in each course.
func (s *simulatedStudent) study(nth int, now term, lastDay day) {
	in := &s.inputs
	s.engagement = 0.6*s.engagement + 0.8*s.NormFloat64()
	in[attendance] = s.attend(nth, now, lastDay)
	var points, credits float64
	for course := range courseLoad {
		weight := 3 + course%2
		if lastDay < now.starts+termDays {
			s.out.grade(s, now, lastDay, nth, course, "W", weight)
			continue
		}
		level := 2.7 + 0.3*in[entryMarks] + 0.7*s.engagement + 0.55*s.NormFloat64()
		letter := letters[int(math.Round(3*min(max(level, 0), 4)))]
		s.out.grade(s, now, now.starts+termDays+day(course), nth, course, letter.mark, weight)
		points += letter.points * float64(weight)
		credits += float64(weight)
	}
	termGPA := points / credits
	in[gpaChange] = termGPA - in[gpa]
	in[gpa] = termGPA
}

// attend returns the share of meetings attended, or NaN if there were none.
func (s *simulatedStudent) attend(nth int, now term, lastDay day) float64 {
	const excusedRate, lateShare = 0.02, 0.08
	rate := model.Sigmoid(1.6 + 1.2*s.engagement + 0.1*s.inputs[entryMarks] - 0.006*(s.inputs[commuteMinutes]-35) + 0.4*s.NormFloat64())
	attended, scheduled := 0, 0
	for meeting := range s.Meetings {
		for course := range courseLoad {
			date := now.starts + day(meeting*(termDays-7)/s.Meetings+course)
			mark := "absent"
			if date > lastDay {
				break
			}
			switch draw := s.Float64(); {
			case s.chance(excusedRate):
				mark = "excused"
				scheduled--
			case draw < rate*lateShare:
				mark = "late"
				attended++
			case draw < rate:
				mark = "present"
				attended++
			}
			scheduled++
			s.out.meeting(s, now, date, nth, course, meeting, mark)
		}
	}
	s.out.totals(s, now, lastDay, attended, scheduled)
	return float64(attended) / float64(scheduled)
}

// DepartureRate is the share of the college's students who ever depart, those still studying when
// the records end included. It is what a life table tries to estimate.
func DepartureRate(options Options) (float64, error) {
	c, err := newCollege(options)
	if err != nil {
		return 0, err
	}
	departures := 0.0
	for number := range c.Students {
		departures += indicator(c.simulateStudent(number, nil))
	}
	return departures / float64(c.Students), nil
}
