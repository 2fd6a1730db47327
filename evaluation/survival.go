package evaluation

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// followUp is students from one row on, for the metrics of whole survival curves. A graduate can no
// longer depart, and so stays in view as a survivor until the data ends. Its methods take the weights
// of its own students: see over.
type followUp struct {
	horizon  int
	first    []int32 // each student's row
	student  []int32 // in the sample
	time     []uint8 // the term of departure, or the last term in view; at most horizon
	departed []bool
	followed []uint8 // the terms in view, whatever became of the student; at most horizon
}

// followUp follows those who enter in the held-out terms. Students who were already there would be
// both the longest in view and the nearest to graduating, which biases Kaplan-Meier, so they are
// followed, from their first held-out row, only if too few entrants depart.
func (s *Sample) followUp(horizon int) *followUp {
	times := timesToEvent(s.Rules.Calendar, s.rows)
	entrantsLeaving := 0
	for i, event := range times {
		entrantsLeaving += int(indicator(!s.rows[i].Continuing && event.departsWithin(horizon)))
	}
	entrantsOnly := entrantsLeaving >= enoughLeavers
	f := &followUp{}
	for i, event := range times {
		isFirstRow := i == 0 || s.student[i] != s.student[i-1]
		if !isFirstRow || entrantsOnly && s.rows[i].Continuing {
			continue
		}
		time := min(int(event.followed), horizon)
		departed := event.departsWithin(horizon)
		f.first = append(f.first, int32(i))
		f.student = append(f.student, s.student[i])
		f.followed = append(f.followed, uint8(time))
		f.horizon = max(f.horizon, time)
		if departed {
			time = int(event.exit)
		}
		f.time = append(f.time, uint8(time))
		f.departed = append(f.departed, departed)
	}
	return f
}

// over turns a statistic of the followed students into one of the sample.
func (f *followUp) over(statistic Statistic) Statistic {
	return func(weights Weights) float64 {
		own := make(Weights, len(f.student))
		for i, student := range f.student {
			own[i] = weights[student]
		}
		return statistic(own)
	}
}

// kaplanMeier estimates, for each term from 1, the chance of not having departed by its end, and of
// its outcome being in view. Position 0 is the start.
func (f *followUp) kaplanMeier(weights Weights) (survival, uncensored []float64) {
	counts := make([]struct{ departed, censored int }, f.horizon+1)
	atRisk := 0
	for i, time := range f.time {
		atRisk += int(weights[i])
		if f.departed[i] {
			counts[time].departed += int(weights[i])
		} else {
			counts[time].censored += int(weights[i])
		}
	}
	survival = []float64{1}
	uncensored = []float64{1, 1}
	for term := 1; term <= f.horizon; term++ {
		departed, censored := counts[term].departed, counts[term].censored
		survival = append(survival, survival[term-1]*(1-float64(departed)/float64(max(atRisk, 1))))
		uncensored = append(uncensored, uncensored[term]*(1-float64(censored)/float64(max(atRisk-departed, 1))))
		atRisk -= departed + censored
	}
	return survival, uncensored
}

// curves is each student's predicted chance of not having departed by the end of each term.
type curves struct {
	*followUp
	survival []float64 // student after student
}

func (f *followUp) curves(paths []Path) curves {
	c := curves{f, make([]float64, 0, len(paths)*f.horizon)}
	for _, path := range paths {
		survival := 1.0
		for _, departs := range path.Departs[:f.horizon] {
			survival -= departs
			c.survival = append(c.survival, survival)
		}
	}
	return c
}

func (c curves) of(student int) []float64 { return c.survival[student*c.horizon:][:c.horizon] }

// brier is Graf's Brier score at the end of each term, weighted by the inverse chance of being in view.
func (c curves) brier(weights Weights) []float64 {
	_, uncensored := c.kaplanMeier(weights)
	scores := make([]float64, c.horizon)
	survivors := make([]float64, c.horizon)
	students := 0.0
	for i, time := range c.time {
		if weights[i] == 0 {
			continue
		}
		weight := float64(weights[i])
		curve := c.of(i)
		survived := int(time)
		students += weight
		if c.departed[i] {
			survived--
			share := weight / uncensored[time]
			for t := survived; t < c.horizon; t++ {
				scores[t] += share * square(curve[t])
			}
		}
		for t := range survived {
			survivors[t] += weight * square(1-curve[t])
		}
	}
	for t := range scores {
		if survivors[t] > 0 {
			scores[t] += survivors[t] / uncensored[t+1]
		}
	}
	floats.Scale(1/students, scores)
	return scores
}

// integratedBrier averages brier from the first term to the last by the trapezoid rule.
func (c curves) integratedBrier(weights Weights) float64 {
	scores := c.brier(weights)
	if len(scores) == 1 {
		return scores[0]
	}
	return (floats.Sum(scores) - (scores[0]+scores[len(scores)-1])/2) / float64(len(scores)-1)
}

// mean is the mean predicted curve.
func (c curves) mean(weights Weights) []float64 {
	mean := make([]float64, c.horizon)
	students := 0.0
	for i, weight := range weights {
		if weight > 0 {
			floats.AddScaled(mean, float64(weight), c.of(i))
			students += float64(weight)
		}
	}
	floats.Scale(1/students, mean)
	return mean
}

// distance is between the mean curve and Kaplan-Meier: the mean absolute error for a power of 1, and the RMSE for 2.
func (c curves) distance(power float64) Statistic {
	return func(weights Weights) float64 {
		observed, _ := c.kaplanMeier(weights)
		return floats.Distance(c.mean(weights), observed[1:], power) / math.Pow(float64(c.horizon), 1/power)
	}
}

// concordance is Harrell's C: of the pairs in which one student is known to have departed first, the
// share in which that student had the higher risk, with ties as half.
func (f *followUp) concordance(risks []float64) Statistic {
	type entry struct {
		student int32
		// outlasts is how many terms the student is known to have survived.
		outlasts            uint8
		departed, endsBlock bool
	}
	students := make([]int32, len(risks))
	for i := range students {
		students[i] = int32(i)
	}
	order := rank(students, risks)
	entries := make([]entry, len(risks))
	for at, r := range order {
		entries[at] = entry{
			student:   r.place,
			outlasts:  f.time[r.place],
			departed:  f.departed[r.place],
			endsBlock: at+1 == len(order) || order[at+1].score != r.score,
		}
		if f.departed[r.place] {
			entries[at].outlasts--
		}
	}
	return func(weights Weights) float64 {
		// By terms survived: leavers with a higher risk who survived fewer, and the current block of ties.
		above := make([]float64, f.horizon+1)
		leavers := make([]float64, f.horizon+1)
		all := make([]float64, f.horizon+1)
		concordant := 0.0
		from := 0
		anyLeaver := false
		for at, e := range entries {
			weight := float64(weights[e.student])
			concordant += weight * above[e.outlasts]
			all[e.outlasts] += weight
			if e.departed {
				leavers[e.outlasts] += weight
				anyLeaver = true
			}
			if !e.endsBlock {
				continue
			}
			if anyLeaver {
				sooner := 0.0
				for terms, count := range leavers {
					above[terms] += sooner
					leavers[terms] = sooner
					sooner += count
				}
				for _, tied := range entries[from : at+1] {
					concordant += float64(weights[tied.student]) * leavers[tied.outlasts] / 2
				}
				clear(leavers)
			}
			from = at + 1
			anyLeaver = false
		}
		return concordant / floats.Dot(all, above)
	}
}

// predictedTerms is each student's likeliest term of leaving, counted from 1. Only a term in view can be the
// real one, so only such a term is predicted.
func (f *followUp) predictedTerms(paths []Path) []int {
	predictedTerms := make([]int, len(paths))
	for i, path := range paths {
		predictedTerms[i] = 1 + floats.MaxIdx(path.Departs[:f.followed[i]])
	}
	return predictedTerms
}

// timing compares the predicted term of leaving with the real one, for those who departed in view.
// It returns the mean absolute error, and the share of the errors that are too early.
func (f *followUp) timing(predictedTerms []int) (mae, early Statistic) {
	var leavers []int
	var residuals []float64
	for i, predicted := range predictedTerms {
		if f.departed[i] {
			leavers = append(leavers, i)
			residuals = append(residuals, float64(predicted-int(f.time[i])))
		}
	}
	ratio := func(terms func(residual float64) (numerator, denominator float64)) Statistic {
		return func(weights Weights) float64 {
			var numerator, denominator float64
			for at, i := range leavers {
				a, b := terms(residuals[at])
				numerator += float64(weights[i]) * a
				denominator += float64(weights[i]) * b
			}
			return numerator / denominator
		}
	}
	mae = ratio(func(residual float64) (float64, float64) { return math.Abs(residual), 1 })
	early = ratio(func(residual float64) (float64, float64) { return indicator(residual < 0), indicator(residual != 0) })
	return mae, early
}
