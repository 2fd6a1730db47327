package evaluation

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"termrisk/student"
)

// Outlook is the forecast for one level of a field.
type Outlook struct {
	Level    string
	Students int
	Terms    []OutlookTerm
}

// OutlookTerm is the expected numbers of one term. The intervals are for what will be counted, and
// are undefined where under two past rosters have been followed so far.
type OutlookTerm struct {
	EnrolledAtStart             float64
	Departs, Finishes, Enrolled Estimate
	Pauses, Returns             float64
}

// Totals adds the forecast up for each level of a field, with the small ones pooled, and for everyone.
func (f *Forecast) Totals(by Field) (levels []Outlook, everyone Outlook) {
	by = by.poolSmall(f.Roster, everyRow)
	now := newTally(len(f.Terms))
	for i, row := range f.Roster {
		now.add(by.Level(row), f.Flows[i], nil)
	}
	past := f.tryOnThePast(by)
	var pastOfEveryone []*sums
	for _, t := range past {
		pastOfEveryone = append(pastOfEveryone, t.everyone)
	}
	for _, level := range slices.Sorted(maps.Keys(now.levels)) {
		var pastOfLevel []*sums
		for _, t := range past {
			if own := t.levels[level]; own != nil {
				pastOfLevel = append(pastOfLevel, own)
			}
		}
		levels = append(levels, now.levels[level].outlook(level, pastOfLevel, pastOfEveryone))
	}
	return levels, now.everyone.outlook("", nil, pastOfEveryone)
}

// tryOnThePast forecasts each of the latest rosters, and sets that beside what happened. The hazards are today's
// model's, but the flows are learnt from earlier rosters, which shows the cost of drift. Where those are too few, later ones help.
func (f *Forecast) tryOnThePast(by Field) (tallies []tally) {
	const trials = 12 // that have been followed to the horizon
	horizon := len(f.Terms)
	for i := max(len(f.past)-trials-horizon+1, 0); i < len(f.past); i++ {
		var flows [][]Flow
		if i >= 2*horizon {
			flows = f.try(f.past[i], asFollowedThen(f.past[:i]))
		}
		if flows == nil {
			flows = f.try(f.past[i], slices.Concat(f.past[:i], f.past[i+1:]))
		}
		if flows == nil {
			continue
		}
		t := newTally(f.past[i].followed)
		for at, row := range f.past[i].rows {
			t.add(by.Level(row.Row), flows[at], row.passages)
		}
		tallies = append(tallies, t)
	}
	return tallies
}

// asFollowedThen forgets what became of some rosters after the last of them.
func asFollowedThen(rosters []*pastRoster) (then []*pastRoster) {
	for i, roster := range rosters {
		then = append(then, &pastRoster{starts: roster.starts, seasonal: roster.seasonal, followed: min(roster.followed, len(rosters)-i), rows: roster.rows})
	}
	return then
}

// try forecasts a past roster from others, or gives nil where a forecast would be refused.
func (f *Forecast) try(roster *pastRoster, others []*pastRoster) (flows [][]Flow) {
	m := learnFlows(f.projection, others, roster.starts)
	var rows []*student.Row
	for _, row := range roster.rows {
		rows = append(rows, row.Row)
		flows = append(flows, m.flows(row.Row, row.hazard)[:roster.followed])
	}
	if f.anyoneGraduates && m.outrunsThePast(rows, flows) {
		return nil
	}
	return flows
}

// tally adds up one roster's forecast.
type tally struct {
	everyone *sums
	levels   map[string]*sums
}

// sums is some students' forecast, by terms ahead.
type sums struct {
	students int
	terms    []termSums
}

// termSums has the variance that chance alone would give, and for a past roster what was observed.
type termSums struct{ expected, variance, observed Flow }

func newTally(terms int) tally {
	return tally{everyone: &sums{terms: make([]termSums, terms)}, levels: map[string]*sums{}}
}

func (t tally) add(level string, flows []Flow, passages []passage) {
	if t.levels[level] == nil {
		t.levels[level] = &sums{terms: make([]termSums, len(t.everyone.terms))}
	}
	t.levels[level].add(flows, passages)
	t.everyone.add(flows, passages)
}

func (s *sums) add(flows []Flow, passages []passage) {
	variance := func(p float64) float64 { return max(p*(1-p), 0) }
	s.students++
	for ahead, f := range flows {
		s.terms[ahead].expected.add(f)
		s.terms[ahead].variance.add(Flow{Departs: variance(f.Departs), Finishes: variance(f.Finishes), Enrolled: variance(f.Enrolled)})
	}
	for ahead, did := range passages {
		s.terms[ahead].observed.add(Flow{Departs: indicator(did.departs), Finishes: indicator(did.finishes), Enrolled: indicator(did.enrolledNext)})
	}
}

// outlook widens what chance alone would give by the swing of past rosters. A level swings at least as much as the college.
func (s *sums) outlook(level string, own, everyone []*sums) Outlook {
	o := Outlook{Level: level, Students: s.students}
	students := float64(s.students)
	enrolled := students
	for ahead, term := range s.terms {
		estimate := func(count func(Flow) float64) Estimate {
			shift := swing(everyone, ahead, count)
			if ownShift := swing(own, ahead, count); ownShift > shift {
				shift = ownShift
			}
			value, variance := count(term.expected), count(term.variance)
			halfWidth := math.Hypot(Z95*math.Sqrt(variance), shift*variance)
			return Estimate{Value: value, Low: max(math.Floor(value-halfWidth), 0), High: min(math.Ceil(value+halfWidth), students)}
		}
		o.Terms = append(o.Terms, OutlookTerm{
			EnrolledAtStart: enrolled,
			Departs:         estimate(func(f Flow) float64 { return f.Departs }),
			Finishes:        estimate(func(f Flow) float64 { return f.Finishes }),
			Enrolled:        estimate(func(f Flow) float64 { return f.Enrolled }),
			Pauses:          term.expected.Pauses,
			Returns:         term.expected.Returns,
		})
		enrolled = term.expected.Enrolled
	}
	if len(o.Terms) > 0 {
		o.Terms[0].allowForFinishes(students)
	}
	return o
}

// allowForFinishes makes the first headcount at least as unsure as the graduations, since whoever does not finish is
// mostly still there. Where few past rosters were about to finish, the headcount's own swing does not show that.
func (t *OutlookTerm) allowForFinishes(students float64) {
	fewer, more := t.Finishes.High-t.Finishes.Value, t.Finishes.Value-t.Finishes.Low
	t.Enrolled.Low = min(t.Enrolled.Low, max(math.Floor(t.Enrolled.Value-fewer), 0))
	t.Enrolled.High = max(t.Enrolled.High, min(math.Ceil(t.Enrolled.Value+more), students))
}

// swing is the part of a 95% prediction interval that past errors call for and chance does not explain, or NaN
// with under two errors. It is a shift in everyone's log odds, which moves a count by that times its variance.
func swing(past []*sums, ahead int, count func(Flow) float64) float64 {
	var rosters, squaredErrors, variance, squaredVariances float64
	for _, s := range past {
		if ahead >= len(s.terms) {
			continue
		}
		term := s.terms[ahead]
		miss := count(term.observed) - count(term.expected)
		rosters++
		squaredErrors += miss * miss
		variance += count(term.variance)
		squaredVariances += count(term.variance) * count(term.variance)
	}
	if rosters < 2 {
		return math.NaN()
	}
	t := distuv.StudentsT{Sigma: 1, Nu: rosters}.Quantile(0.975)
	return math.Sqrt(max(t*t*squaredErrors-Z95*Z95*variance, 0) / max(squaredVariances, 1))
}
