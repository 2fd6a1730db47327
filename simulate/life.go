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

// life is one student on their way through the college. Each has a random stream of their own, so
// students can be simulated in any order.
type life struct {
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

func (c *college) admit(number int, out *records) *life {
	l := &life{college: c, Rand: rand.New(rand.NewPCG(c.Seed, uint64(number)*0x9e3779b97f4a7c15)), out: out, id: fmt.Sprintf("S%07d", number+1)}
	l.faculty, l.sex = l.IntN(len(faculties)), [...]string{"female", "male"}[l.IntN(2)]
	l.engagement, l.hardship = l.NormFloat64(), l.NormFloat64()
	in := &l.inputs
	in[attendance], in[gpa], in[gpaChange] = math.NaN(), math.NaN(), math.NaN()
	in[firstGeneration] = indicator(l.chance(0.35))
	in[entryMarks] = math.Round(100*(faculties[l.faculty].marks-0.3*(in[firstGeneration]-0.35)+0.97*l.NormFloat64())) / 100
	in[commuteMinutes] = math.Round(min(28*math.Exp(0.65*l.NormFloat64()), 150))
	in[deferredFees] = indicator(l.chance(0.15 + 0.2*in[firstGeneration]))
	return l
}

func (l *life) chance(p float64) bool { return l.Float64() < p }

func indicator(is bool) float64 {
	if is {
		return 1
	}
	return 0
}

// live follows a student to the end, past the last recorded term, and reports whether they ever departed.
func (c *college) live(number int, out *records) (departed bool) {
	const leaveRate, returnRate, transferShare, silentShare = 0.02, 0.06, 0.2, 0.3
	l, t := c.admit(number, out), 2*(number*c.Intakes/c.Students)
	for nth := range DegreeTerms {
		now := c.terms[t]
		out.enrol(l, now, now.starts-day(7+l.IntN(21)), nth == 0)
		l.bill(now)
		departs, lastDay := l.decide(nth, now), now.starts+termDays+4
		if departs && l.chance(0.4) {
			lastDay = now.starts + day(21+l.IntN(termDays-28))
		}
		l.study(nth, now, lastDay)

		gap := 1
		switch {
		case departs && l.chance(transferShare):
			out.status(l, now, lastDay, "transferred")
			return true
		case departs:
			if departed = true; !l.chance(silentShare) {
				out.status(l, now, lastDay, "withdrawn")
			}
			if !l.chance(returnRate) {
				return true
			}
			gap = 2 + l.IntN(longestGap-1)
		case nth == DegreeTerms-1:
			out.status(l, now, lastDay, "graduated")
		case l.chance(leaveRate):
			gap = 2 + l.IntN(2)
			for _, away := range c.terms[t+1 : t+gap] {
				out.status(l, away, away.starts-10, "leave")
			}
		}
		t += gap
		l.inputs[termsAway] = float64(gap - 1)
	}
	return departed
}

// decide draws whether the student departs in this term, from the records as they stand at its start.
func (l *life) decide(nth int, now term) bool {
	overdue := day(0)
	for _, bill := range l.invoices {
		if bill.paid >= now.starts {
			overdue = max(overdue, now.starts-bill.due)
		}
	}
	l.inputs[monthsInArrears] = float64(overdue) / 30
	odds, spread := logOdds(nth, &l.inputs), shockSpread*indicator(!l.NoShock)
	l.out.truth(l, now, odds, spread)
	return l.chance(model.Sigmoid(odds + spread*l.NormFloat64()))
}

// bill issues the term's invoices, three if fees are deferred, and settles when each will be paid.
func (l *life) bill(now term) {
	const tuition = 2400
	l.hardship = 0.6*l.hardship + 0.8*l.NormFloat64()
	instalments := 1 + 2*int(l.inputs[deferredFees])
	struggling := l.hardship-0.35*l.engagement+0.5*l.inputs[deferredFees] > 1.2
	for i := range instalments {
		bill := invoice{due: now.starts + day(30+35*i)}
		bill.paid = bill.due - day(l.IntN(20))
		if struggling {
			bill.paid = bill.due + day(30+l.IntN(300))
		}
		l.invoices = append(l.invoices, bill)
		l.out.invoice(l, now, i, now.starts-5, bill.due, tuition/instalments)
		l.out.invoice(l, now, i, bill.paid, bill.due, 0)
	}
}

var letters = []struct {
	mark   string
	points float64
}{{"F", 0}, {"F", 0}, {"D-", 0.7}, {"D", 1}, {"D+", 1.3}, {"C-", 1.7}, {"C", 2}, {"C+", 2.3}, {"B-", 2.7}, {"B", 3}, {"B+", 3.3}, {"A-", 3.7}, {"A", 4}}

// study records the term's attendance and grades, and keeps them as next term's inputs. Whoever goes
// before the exams gets a W in each course.
func (l *life) study(nth int, now term, lastDay day) {
	in := &l.inputs
	l.engagement = 0.6*l.engagement + 0.8*l.NormFloat64()
	in[attendance] = l.attend(nth, now, lastDay)
	var points, credits float64
	for course := range courseLoad {
		weight := 3 + course%2
		if lastDay < now.starts+termDays {
			l.out.grade(l, now, lastDay, nth, course, "W", weight)
			continue
		}
		level := 2.7 + 0.3*in[entryMarks] + 0.7*l.engagement + 0.55*l.NormFloat64()
		letter := letters[int(math.Round(3*min(max(level, 0), 4)))]
		l.out.grade(l, now, now.starts+termDays+day(course), nth, course, letter.mark, weight)
		points, credits = points+letter.points*float64(weight), credits+float64(weight)
	}
	in[gpa], in[gpaChange] = points/credits, points/credits-in[gpa]
}

// attend returns the share of meetings attended, or NaN if there were none.
func (l *life) attend(nth int, now term, lastDay day) float64 {
	const excusedRate, lateShare = 0.02, 0.08
	rate := model.Sigmoid(1.6 + 1.2*l.engagement + 0.1*l.inputs[entryMarks] - 0.006*(l.inputs[commuteMinutes]-35) + 0.4*l.NormFloat64())
	attended, scheduled := 0, 0
	for meeting := range l.Meetings {
		for course := range courseLoad {
			date, mark := now.starts+day(meeting*(termDays-7)/l.Meetings+course), "absent"
			if date > lastDay {
				break
			}
			switch draw := l.Float64(); {
			case l.chance(excusedRate):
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
			l.out.meeting(l, now, date, nth, course, meeting, mark)
		}
	}
	l.out.totals(l, now, lastDay, attended, scheduled)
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
		departures += indicator(c.live(number, nil))
	}
	return departures / float64(c.Students), nil
}
