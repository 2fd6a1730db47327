package evaluation

import (
	"context"
	"fmt"
	"math"
	"slices"

	"termrisk/scoring"
	"termrisk/student"
)

// AllIndexes stands for every term_index together.
const AllIndexes = -1

// Plan is what inviting the students at highest risk would have reached, in held-out terms.
type Plan struct {
	Horizon int `json:"horizon"` // within how many terms leaving counts
	// Stages are all students together, then those at each term_index that has enough leavers.
	Stages []Stage `json:"stages"`
}

// Stage is the plan for some students.
type Stage struct {
	Index   int `json:"term_index"` // AllIndexes, or 0 for unknown
	Rows    int `json:"rows"`
	Leavers int `json:"leavers"`
	// Shares invites 1%, 2% and so on of these students in each term.
	Shares []Invitation `json:"by_share"`
	// Precisions invites as many as a precision of 1%, 2% and so on allows, as far as one was reached.
	Precisions []Rule `json:"by_precision"`
	BestF1     Rule   `json:"best_f1"`
}

// Invitation is what inviting some students gives.
type Invitation struct {
	Share       float64 `json:"invited_share"`
	PerTerm     float64 `json:"invited_per_term"` // at the size of the latest held-out terms
	Sensitivity float64 `json:"sensitivity"`
	Precision   float64 `json:"precision"`
}

// F1 is the harmonic mean of precision and sensitivity.
func (i Invitation) F1() float64 {
	return 2 * i.Precision * i.Sensitivity / max(i.Precision+i.Sensitivity, math.SmallestNonzeroFloat64)
}

// Rule invites everyone at or above a hazard.
type Rule struct {
	Cutoff float64 `json:"hazard_cutoff"`
	Invitation
	// LaterPrecision is a check, as a rule looks its best on the rows that chose it: what the same aim
	// gave in the later half of the terms, with the cutoff chosen on the earlier half.
	LaterPrecision Number `json:"later_precision"`
}

// The least that a rule may rest on.
const (
	enoughLeavers = 10
	enoughInvited = 20
)

// planner has the rows that were followed for the whole horizon.
type planner struct {
	hazards []float64
	leaves  []bool
}

// Plan works out the invitation tables. A leaver is whoever departs within horizon terms.
func (h *HeldOut) Plan(horizon int) (*Plan, error) {
	p := planner{h.Hazards, make([]bool, len(h.Rows))}
	followed := make([]bool, len(h.Rules.Calendar.Terms))
	for i, event := range timesToEvent(h.Rules.Calendar, h.Rows) {
		p.leaves[i] = event.departsWithin(horizon)
		followed[h.term[i]] = int(event.followed) >= horizon
	}
	plan := &Plan{Horizon: horizon}
	for _, kept := range Split(h.Sample, func(row *student.Row) int { return int(indicator(followed[row.Term])) }) {
		if kept.Key == 0 {
			continue
		}
		rosters := kept.rosters()
		everyone := Part[int]{Key: AllIndexes, Sample: kept.Sample}
		for _, part := range append([]Part[int]{everyone}, Split(kept.Sample, IndexOf)...) {
			if leavers := p.count(part.places); leavers >= enoughLeavers {
				plan.Stages = append(plan.Stages, p.stage(part, leavers, rosters))
			}
		}
	}
	if len(plan.Stages) == 0 {
		return nil, fmt.Errorf("a plan needs %d leavers among held-out rows that were followed for the whole horizon (terms: %d), and there are fewer", enoughLeavers, horizon)
	}
	return plan, nil
}

func (p planner) count(places []int32) (leavers int) {
	for _, i := range places {
		leavers += int(indicator(p.leaves[i]))
	}
	return leavers
}

func (p planner) stage(part Part[int], leavers int, rosters [][]int32) Stage {
	recent := latest(rosters)
	size := 0.0
	middle := part.term[rosters[len(rosters)/2][0]]
	for _, i := range part.places {
		size += indicator(part.term[i] >= part.term[recent[0][0]]) / float64(len(recent))
	}
	invite := func(invited, reached int) Invitation {
		share := float64(invited) / float64(len(part.places))
		return Invitation{
			Share:       share,
			PerTerm:     share * size,
			Sensitivity: float64(reached) / float64(leavers),
			Precision:   float64(reached) / float64(invited),
		}
	}
	stage := Stage{Index: part.Key, Rows: len(part.places), Leavers: leavers}

	var invited, reached [101]int
	part.percentiles(p.hazards, func(i int32, percent int) {
		invited[percent]++
		reached[percent] += int(indicator(p.leaves[i]))
	})
	for percent := 1; percent <= 100; percent++ {
		invited[percent] += invited[percent-1]
		reached[percent] += reached[percent-1]
		stage.Shares = append(stage.Shares, invite(invited[percent], reached[percent]))
	}

	order := rank(part.places, p.hazards)
	earlier := p.steps(order, func(i int32) bool { return part.term[i] < middle })
	later := p.steps(order, func(i int32) bool { return part.term[i] >= middle })
	rule := func(chosen step, trial []step) Rule {
		r := Rule{Cutoff: chosen.hazard, Invitation: invite(chosen.invited, chosen.reached), LaterPrecision: Number(math.NaN())}
		if len(trial) > 0 {
			r.LaterPrecision = Number(later.precisionAt(trial[0].hazard))
		}
		return r
	}
	all := p.steps(order, func(int32) bool { return true })
	trials := earlier.byPrecision()
	for i, chosen := range all.byPrecision() {
		stage.Precisions = append(stage.Precisions, rule(chosen, trials[min(i, len(trials)):]))
	}
	stage.BestF1 = rule(all.bestF1()[0], earlier.bestF1())
	return stage
}

// latest is the rosters that give a college's present size: two, as many admit in only one term of the year.
func latest(rosters [][]int32) [][]int32 { return rosters[max(len(rosters)-2, 0):] }

// percentiles tells each row the least whole percent of its term's roster that would flag it.
func (s *Sample) percentiles(scores []float64, visit func(place int32, percent int)) {
	for _, roster := range s.rosters() {
		for at, r := range rank(roster, scores) {
			visit(r.place, 100*at/len(roster)+1)
		}
	}
}

func (s *Sample) catchByPercent(scores []float64) []float64 {
	percents := make([]int8, len(scores))
	caught := make([]float64, 101)
	s.percentiles(scores, func(i int32, percent int) { percents[i] = int8(percent) })
	for i := range percents {
		if i > 0 && s.student[i] == s.student[i-1] && !s.departed[i-1] {
			percents[i] = min(percents[i], percents[i-1])
		}
		caught[percents[i]] += indicator(s.departed[i])
	}
	for percent := 1; percent <= 100; percent++ {
		caught[percent] += caught[percent-1]
	}
	total := caught[100]
	for percent := range caught {
		caught[percent] /= total
	}
	return caught
}

// catchByLot is catchByPercent for a lot that is drawn afresh each term.
func (s *Sample) catchByLot() []float64 {
	leavers := &Sample{Rules: s.Rules, columns: s.columns}
	leavers.places = slices.DeleteFunc(slices.Clone(s.places), func(i int32) bool { return !s.departed[i] })
	caught := make([]float64, 101)
	for percent := range caught {
		caught[percent] = s.Value(leavers.CatchRate(func(int32) float64 { return float64(percent) / 100 }))
	}
	return caught
}

// step is one possible cutoff, with the rows at or above it and the leavers among them.
type step struct {
	hazard           float64
	invited, reached int
}

// steps run from the highest cutoff down.
type steps []step

func (p planner) steps(order []ranked, keep func(place int32) bool) (all steps) {
	var s step
	for _, r := range order {
		if !keep(r.place) {
			continue
		}
		if len(all) > 0 && s.hazard == r.score {
			all = all[:len(all)-1]
		}
		s = step{r.score, s.invited + 1, s.reached + int(indicator(p.leaves[r.place]))}
		all = append(all, s)
	}
	return all
}

// byPrecision finds the lowest cutoff with a precision of 1%, 2% and so on, until there is none.
func (all steps) byPrecision() (chosen []step) {
	for _, s := range slices.Backward(all) {
		for s.invited >= enoughInvited && 100*s.reached >= (len(chosen)+1)*s.invited {
			chosen = append(chosen, s)
		}
	}
	return chosen
}

// bestF1 returns the best cutoff, or nothing if there are no rows.
func (all steps) bestF1() (best []step) {
	top := -1.0
	for i, s := range all {
		if f1 := float64(s.reached) / float64(s.invited+all[len(all)-1].reached); f1 > top {
			top = f1
			best = all[i : i+1]
		}
	}
	return best
}

func (all steps) precisionAt(cutoff float64) float64 {
	var last step
	for _, s := range all {
		if s.hazard < cutoff {
			break
		}
		last = s
	}
	return float64(last.reached) / float64(last.invited)
}

// AddCutoffs gives a model, fitted on these rows, the cutoffs that the options' policy needs. They are
// those of a plan on the same rows, so they come from further fits that did not see what they predict.
func AddCutoffs(ctx context.Context, model *scoring.Model, rows []*student.Row, replay Replay, options Options) error {
	heldOut, err := holdOutRows(ctx, model.Rules(), rows, replay, Options{Fit: options.Fit, Fallback: true})
	if err != nil {
		return err
	}
	plan, err := heldOut.Plan(max(options.Policy.Horizon, 1))
	if err != nil {
		return err
	}
	cutoffs := &scoring.Cutoffs{Horizon: plan.Horizon, F1: plan.Stages[0].BestF1.Cutoff, F1ByIndex: map[int]float64{}}
	for _, rule := range plan.Stages[0].Precisions {
		cutoffs.Precision = append(cutoffs.Precision, rule.Cutoff)
	}
	for _, stage := range plan.Stages[1:] {
		cutoffs.F1ByIndex[stage.Index] = stage.BestF1.Cutoff
	}
	return model.SetCutoffs(cutoffs)
}
