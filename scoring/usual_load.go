package scoring

import (
	"fmt"
	"math"
	"time"

	"termrisk/student"
)

// UsualLoads has each gauge's lowest reading at the boundaries that a model was fitted on, by the month
// of the boundary. Months stand for seasons, as term ids are never parsed.
type UsualLoads map[string]map[time.Month]float64

func usualLoads(rules *student.Rules, rows []*student.Row) UsualLoads {
	byTerm := make([]Loads, len(rules.Calendar.Terms))
	for _, row := range rows {
		byTerm[row.Term].Add(row)
	}
	usual := UsualLoads{}
	for term := range byTerm {
		for _, g := range gaugesOf(rules) {
			usual.note(g.name, rules.Calendar.Terms[term].Starts.Month(), g.read(&byTerm[term]))
		}
	}
	if len(usual) == 0 {
		return nil // as a model file gives it back
	}
	return usual
}

func (u UsualLoads) note(name string, month time.Month, reading float64) {
	if math.IsNaN(reading) {
		return
	}
	if u[name] == nil {
		u[name] = map[time.Month]float64{}
	}
	if lowest, known := u[name][month]; !known || reading < lowest {
		u[name][month] = reading
	}
}

// lowest gives a gauge's lowest reading within some months of one, or +Inf if there is none.
func (u UsualLoads) lowest(name string, month time.Month, within int) float64 {
	lowest := math.Inf(1)
	for other, reading := range u[name] {
		if apart := int(other-month+12) % 12; min(apart, 12-apart) <= within {
			lowest = min(lowest, reading)
		}
	}
	return lowest
}

// yardstick is what a reading is held against.
type yardstick struct {
	usual  float64 // +Inf if nothing is known
	least  float64 // the share of it that must be there
	source string
}

// yardstickFor prefers the same season in training, as loads may differ by season. A model may have
// seen no such season, or be from a release that kept no loads. Only a reading far under that of every
// other term in sight counts then.
func (m *Model) yardstickFor(g gauge, r *Roster) yardstick {
	const anySeason, leastOfAnySeason = 6, 0.35
	calendar := m.rules.Calendar
	month := calendar.Terms[r.Moment.Term].Starts.Month()
	drift, source := 1, "at this time of year in the model's training data"
	if followsShortBlock(calendar, r.Moment.Term) {
		drift, source = anySeason, "in the lightest term of the model's training data"
	}
	if usual := m.Training.Loads.lowest(g.name, month, drift); !math.IsInf(usual, 1) {
		return yardstick{usual, g.least, source}
	}
	usual := m.Training.Loads.lowest(g.name, month, anySeason)
	if g.feed == student.Grades {
		for _, credits := range r.Loads.earlierCredits {
			if mean := meanOfEnough(credits); mean < usual {
				usual = mean
			}
		}
	}
	return yardstick{usual, leastOfAnySeason, "in earlier terms"}
}

// followsShortBlock reports whether the term before one is too short to be a season. The load of such a
// block goes with its place in a course, and not with the time of year.
func followsShortBlock(calendar *student.Calendar, term int) bool {
	const shortestSeason = 8 * 7 * 24 * time.Hour
	before := calendar.Previous(term)
	return before != student.NoTerm && calendar.Terms[term].Starts.Sub(calendar.Terms[before].Starts) < shortestSeason
}

// holdPartialFeed holds a run if students have a part of their usual records in a feed.
func (m *Model) holdPartialFeed(g gauge, r *Roster) Holds {
	const fewestMeetings = 8 // with fewer, one more or less is a large share
	y := m.yardstickFor(g, r)
	if math.IsInf(y.usual, 1) || g.name == meetingsGauge.name && y.usual < fewestMeetings {
		return nil
	}
	reading := g.read(&r.Loads)
	if math.IsNaN(reading) || reading >= y.least*y.usual {
		return nil
	}
	return HeldBy(PartialFeed(g.feed), fmt.Sprintf("the %s feed has %s for a student last term, against %s %s, so part of each student's records seems to be missing",
		g.feed, fmt.Sprintf(g.wording, reading), fmt.Sprintf(g.wording, y.usual), y.source))
}
