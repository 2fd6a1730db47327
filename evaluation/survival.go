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
	fates, entrantsLeaving := fatesOf(s.Rules.Calendar, s.rows), 0
	for i, fate := range fates {
		entrantsLeaving += int(one(!s.rows[i].Continuing && fate.departsWithin(horizon)))
	}
	f := &followUp{}
	for i, fate := range fates {
		if i > 0 && s.student[i] == s.student[i-1] || s.rows[i].Continuing && entrantsLeaving >= enoughLeavers {
			continue
		}
		time, departed := min(int(fate.followed), horizon), fate.departsWithin(horizon)
		f.first, f.student, f.followed = append(f.first, int32(i)), append(f.student, s.student[i]), append(f.followed, uint8(time))
		if f.horizon = max(f.horizon, time); departed {
			time = int(fate.exit)
		}
		f.time, f.departed = append(f.time, uint8(time)), append(f.departed, departed)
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
func (f *followUp) kaplanMeier(weights Weights) (survival, inView []float64) {
	counts := make([][2]int, f.horizon+1)
	atRisk := 0
	for i, time := range f.time {
		if atRisk += int(weights[i]); f.departed[i] {
			counts[time][0] += int(weights[i])
		} else {
			counts[time][1] += int(weights[i])
		}
	}
	survival, inView = []float64{1}, []float64{1, 1}
	for term := 1; term <= f.horizon; term++ {
		departed, censored := counts[term][0], counts[term][1]
		survival = append(survival, survival[term-1]*(1-float64(departed)/float64(max(atRisk, 1))))
		inView = append(inView, inView[term]*(1-float64(censored)/float64(max(atRisk-departed, 1))))
		atRisk -= departed + censored
	}
	return survival, inView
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
	_, inView := c.kaplanMeier(weights)
	scores, survivors, students := make([]float64, c.horizon), make([]float64, c.horizon), 0.0
	for i, time := range c.time {
		if weights[i] == 0 {
			continue
		}
		weight, curve, survived := float64(weights[i]), c.of(i), int(time)
		if students += weight; c.departed[i] {
			survived--
			for t, share := survived, weight/inView[time]; t < c.horizon; t++ {
				scores[t] += share * square(curve[t])
			}
		}
		for t := range survived {
			survivors[t] += weight * square(1-curve[t])
		}
	}
	for t := range scores {
		if survivors[t] > 0 {
			scores[t] += survivors[t] / inView[t+1]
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
	mean, students := make([]float64, c.horizon), 0.0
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
	order, entries := rank(students, risks), make([]entry, len(risks))
	for at, r := range order {
		entries[at] = entry{r.place, f.time[r.place], f.departed[r.place], at+1 == len(order) || order[at+1].score != r.score}
		if f.departed[r.place] {
			entries[at].outlasts--
		}
	}
	return func(weights Weights) float64 {
		// By terms survived: leavers with a higher risk who survived fewer, and the current block of ties.
		above, leavers, all := make([]float64, f.horizon+1), make([]float64, f.horizon+1), make([]float64, f.horizon+1)
		won, from, anyLeaver := 0.0, 0, false
		for at, e := range entries {
			weight := float64(weights[e.student])
			won += weight * above[e.outlasts]
			if all[e.outlasts] += weight; e.departed {
				leavers[e.outlasts], anyLeaver = leavers[e.outlasts]+weight, true
			}
			if !e.endsBlock {
				continue
			}
			if anyLeaver {
				sooner := 0.0
				for terms, count := range leavers {
					above[terms], leavers[terms], sooner = above[terms]+sooner, sooner, sooner+count
				}
				for _, tied := range entries[from : at+1] {
					won += float64(weights[tied.student]) * leavers[tied.outlasts] / 2
				}
				clear(leavers)
			}
			from, anyLeaver = at+1, false
		}
		return won / floats.Dot(all, above)
	}
}

// guesses is each student's likeliest term of leaving, counted from 1. Only a term in view can be the
// real one, so only such a term is guessed.
func (f *followUp) guesses(paths []Path) []int {
	guesses := make([]int, len(paths))
	for i, path := range paths {
		guesses[i] = 1 + floats.MaxIdx(path.Departs[:f.followed[i]])
	}
	return guesses
}

// timing compares the guessed term of leaving with the real one, for those who departed in view.
// It returns the mean absolute error, and the share of the errors that are too early.
func (f *followUp) timing(guesses []int) (mae, early Statistic) {
	var leavers []int
	var misses []float64
	for i, guess := range guesses {
		if f.departed[i] {
			leavers, misses = append(leavers, i), append(misses, float64(guess-int(f.time[i])))
		}
	}
	ratio := func(terms func(miss float64) (above, below float64)) Statistic {
		return func(weights Weights) float64 {
			var above, below float64
			for at, i := range leavers {
				a, b := terms(misses[at])
				above, below = above+float64(weights[i])*a, below+float64(weights[i])*b
			}
			return above / below
		}
	}
	return ratio(func(miss float64) (float64, float64) { return math.Abs(miss), 1 }),
		ratio(func(miss float64) (float64, float64) { return one(miss < 0), one(miss != 0) })
}
