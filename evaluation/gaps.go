package evaluation

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// falseAlarms bounds the chance that any gap of an audit looks clear where there is none. It is half of
// the usual 1 in 20, as the allowance for a student's repeated rows is only approximate.
const falseAlarms = 0.025

// share is how many of some rows something is true of.
type share struct {
	events, trials int
	// clustering is the design effect: how many rows tell as much as one independent row would. A student
	// who is flagged in one term tends to be flagged in the next.
	clustering float64
}

func (s *Sample) share(test func(place int32) (event, trial bool)) share {
	type counts struct{ events, trials float64 }
	var all share
	byStudent := make([]counts, 0, s.Students)
	for at, i := range s.places {
		if at == 0 || s.student[i] != s.student[s.places[at-1]] {
			byStudent = append(byStudent, counts{})
		}
		if event, trial := test(i); trial {
			own := &byStudent[len(byStudent)-1]
			own.trials++
			own.events += indicator(event)
			all.trials++
			all.events += int(indicator(event))
		}
	}
	all.clustering = 1
	if rate := all.rate(); 0 < rate && rate < 1 {
		variance := 0.0
		for _, own := range byStudent {
			variance += square(own.events - rate*own.trials)
		}
		all.clustering = max(variance/(float64(all.trials)*rate*(1-rate)), 1)
	}
	return all
}

func (s share) rate() float64 { return float64(s.events) / float64(s.trials) }

// interval is Korn and Graubard's: the exact binomial one, on the effective number of rows. It leaves a
// chance of tail on each side, and holds far out in the tails, where a normal or a bootstrap one does not.
func (s share) interval(tail float64) Estimate {
	events := float64(s.events) / s.clustering
	others := float64(s.trials-s.events) / s.clustering
	e := Estimate{Value: s.rate(), Low: 0, High: 1}
	if events > 0 {
		e.Low = distuv.Beta{Alpha: events, Beta: others + 1}.Quantile(tail)
	}
	if others > 0 {
		e.High = distuv.Beta{Alpha: events + 1, Beta: others}.Quantile(1 - tail)
	}
	return e
}

// gaps collects comparisons of a level with everyone else, as each interval depends on how many there are.
type gaps []gap

type gap struct {
	into      *Estimate
	own, rest share
}

func (g *gaps) add(into *Estimate, own, all share) {
	*into = undefined
	rest := share{all.events - own.events, all.trials - own.trials, all.clustering}
	own.clustering = max(own.clustering, all.clustering) // a few students say little of their own
	if rest.trials > 0 {
		*g = append(*g, gap{into, own, rest})
	}
}

// estimate shares falseAlarms out among the gaps (Bonferroni), and joins the two sides' intervals as Newcombe does.
func (g gaps) estimate() {
	tail := falseAlarms / 2 / float64(len(g))
	for _, gap := range g {
		own, rest := gap.own.interval(tail), gap.rest.interval(tail)
		difference := own.Value - rest.Value
		*gap.into = Estimate{
			Value: difference,
			Low:   difference - math.Hypot(own.Value-own.Low, rest.High-rest.Value),
			High:  difference + math.Hypot(own.High-own.Value, rest.Value-rest.Low),
		}
	}
}
