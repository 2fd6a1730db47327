package evaluation

import (
	"math"

	"termrisk/scoring/model"
	"termrisk/student"
)

// projection carries today's hazard into later terms, for any model. Holding covariates fixed would
// overstate how long a bad term lasts, and give entrants no grades for ever. So it learns from the
// past, for each number of terms ahead, how the chances of departing and of finishing have depended
// on a row's term_index and on how far its log odds stood from the mean at that index.
type projection struct {
	centres           [indexCap + 1]float64
	departs, finishes []regression // by terms ahead, from 0
}

const (
	indexCap   = 48 // higher indexes are pooled
	bandWidth  = 0.1
	outerBand  = 40
	enoughRows = 20
)

// regression is a logistic one, with an intercept for each index and one slope.
type regression struct {
	intercepts [indexCap + 1]float64 // NaN with too few rows
	slope      float64
}

// binnedCounts counts weighted trials and events by index and band of log odds, which makes the fits nearly free.
type binnedCounts [indexCap + 1][2*outerBand + 1]struct{ rows, trials, events float64 }

func (t *binnedCounts) add(index, band int, event bool, weight float64) {
	cell := &t[index][band]
	cell.rows++
	cell.trials += weight
	cell.events += weight * indicator(event)
}

func newProjection(calendar *student.Calendar, rows []*student.Row, hazards []float64, horizon int) *projection {
	p := &projection{}
	logits := make([]float64, len(rows))
	var counts [indexCap + 1]float64
	for i, row := range rows {
		index := min(row.Index, indexCap)
		logits[i] = model.Logit(hazards[i])
		counts[index]++
		p.centres[index] += (logits[i] - p.centres[index]) / counts[index]
	}
	for index := 1; index <= indexCap; index++ {
		if counts[index] == 0 {
			p.centres[index] = p.centres[index-1]
		}
	}
	departs, finishes := make([]binnedCounts, horizon), make([]binnedCounts, horizon)
	for i, f := range timesToEvent(calendar, rows) {
		index := min(rows[i].Index, indexCap)
		band := p.band(index, logits[i])
		for ahead := range min(horizon, int(f.followed)) {
			ends := f.outcome != student.Stayed && ahead+1 == int(f.exit)
			departed := ends && f.outcome.Departed()
			departs[ahead].add(index, band, departed, 1)
			if !departed {
				finishes[ahead].add(index, band, ends, 1)
			}
			if ends {
				break
			}
		}
	}
	for ahead := range horizon {
		p.departs = append(p.departs, departs[ahead].fit())
		p.finishes = append(p.finishes, finishes[ahead].fit())
	}
	return p
}

// deviation is how far log odds stand from the mean at their index, within the outer bands.
func (p *projection) deviation(index int, logit float64) float64 {
	return min(max(logit-p.centres[index], -outerBand*bandWidth), outerBand*bandWidth)
}

func (p *projection) band(index int, logit float64) int {
	return outerBand + int(math.Round(p.deviation(index, logit)/bandWidth))
}

func (t *binnedCounts) total(index int) (rows, trials, events float64) {
	for _, cell := range t[index] {
		rows += cell.rows
		trials += cell.trials
		events += cell.events
	}
	return rows, trials, events
}

// fit runs Newton's method with bounded steps, eliminating the intercepts. A unit normal prior steadies the slope.
func (t *binnedCounts) fit() (s regression) {
	var free []int
	for index := range t {
		rows, trials, events := t.total(index)
		s.intercepts[index] = math.Log(events / (trials - events))
		if rows < enoughRows {
			s.intercepts[index] = math.NaN()
		} else if events > 0 && events < trials {
			free = append(free, index)
		}
	}
	bounded := func(step float64) float64 { return min(max(step, -0.5), 0.5) }
	for range 100 {
		var sums [indexCap + 1]struct{ gradient, weight, cross float64 }
		gradient := -s.slope
		weight := 1.0
		for _, index := range free {
			sum := &sums[index]
			for band, cell := range t[index] {
				if cell.rows == 0 {
					continue
				}
				z := float64(band-outerBand) * bandWidth
				chance := model.Sigmoid(s.intercepts[index] + s.slope*z)
				residual := cell.events - cell.trials*chance
				w := cell.trials * chance * (1 - chance)
				sum.gradient += residual
				sum.weight += w
				sum.cross += w * z
				gradient += residual * z
				weight += w * z * z
			}
			gradient -= sum.cross * sum.gradient / sum.weight
			weight -= sum.cross * sum.cross / sum.weight
		}
		step := bounded(gradient / weight)
		s.slope += step
		moved := math.Abs(step)
		for _, index := range free {
			own := bounded((sums[index].gradient - sums[index].cross*step) / sums[index].weight)
			s.intercepts[index] += own
			moved = max(moved, math.Abs(own))
		}
		if moved < 1e-8 {
			break
		}
	}
	return s
}

// fitOrPool is fit, but an index with too few rows takes the rate of all indexes together.
func (t *binnedCounts) fitOrPool() regression {
	var allTrials, allEvents float64
	for index := range t {
		_, trials, events := t.total(index)
		allTrials += trials
		allEvents += events
	}
	s := t.fit()
	for index, intercept := range s.intercepts {
		if math.IsNaN(intercept) {
			s.intercepts[index] = math.Log(allEvents / (allTrials - allEvents))
		}
	}
	return s
}

// chance reads a regression. Where the past has too few rows followed that far, it takes students who were
// a term further on, a term less ahead; in the end, those of an earlier index; and failing that, otherwise.
func chance(regressions []regression, ahead, index int, deviation, otherwise float64) float64 {
	for math.IsNaN(regressions[ahead].intercepts[index]) {
		switch {
		case ahead == 0 && index == 0:
			return otherwise
		case ahead == 0:
			index--
		case index == 0:
			ahead--
		default:
			ahead--
			index = min(index+1, indexCap)
		}
	}
	intercept := regressions[ahead].intercepts[index]
	if math.IsInf(intercept, 0) { // it happened always, or never
		return indicator(intercept > 0)
	}
	return model.Sigmoid(intercept + regressions[ahead].slope*deviation)
}

// Path is a student's chances that their next exit is a departure, or a finish, in each term from the current
// one on. Finishing is graduation, and the rare death. What follows a departure is left to a [Flow].
type Path struct{ Departs, Finishes []float64 }

func (p *projection) path(row *student.Row, hazard float64) Path {
	return p.pathAlong(row, []float64{hazard})
}

// pathAlong projects only the hazards that come after those given.
func (p *projection) pathAlong(row *student.Row, given []float64) Path {
	hazard := given[0]
	horizon := len(p.departs)
	index := min(row.Index, indexCap)
	chances := make([]float64, 2*horizon)
	path := Path{Departs: chances[:horizon], Finishes: chances[horizon:]}
	present := 1.0
	deviation := p.deviation(index, model.Logit(hazard))
	for ahead := range horizon {
		if ahead < len(given) {
			hazard = given[ahead]
		} else {
			hazard = chance(p.departs, ahead, index, deviation, hazard)
		}
		path.Departs[ahead] = present * hazard
		present -= path.Departs[ahead]
		path.Finishes[ahead] = present * chance(p.finishes, ahead, index, deviation, 0)
		present -= path.Finishes[ahead]
	}
	return path
}
