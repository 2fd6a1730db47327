package evaluation

// AUC is the incident/dynamic AUC: within a calendar term, the chance that a leaver scores above
// someone who does not leave, with ties as half. Terms are averaged with their departures as weights.
func (s *Sample) AUC(scores []float64) Statistic {
	var terms []ladder
	for _, roster := range s.rosters() {
		terms = append(terms, s.ladder(roster, scores))
	}
	return func(weights Weights) float64 {
		var sum, departures float64
		for _, term := range terms {
			if won, leavers, others := term.pairs(weights); others > 0 {
				sum, departures = sum+won/others, departures+leavers
			}
		}
		return sum / departures
	}
}

// ladder is one term's students from the highest score down. Leavers are few, so they are kept apart,
// and the others become runs that are only summed.
type ladder struct {
	others, leavers []int32
	rungs           []rung
}

// rung is the leavers with one score. Its fields are where they end in ladder.leavers, and where the
// others above them, and those tied with them, end in ladder.others.
type rung struct{ leavers, above, tied int32 }

func (s *Sample) ladder(roster []int32, scores []float64) (l ladder) {
	for order := rank(roster, scores); len(order) > 0; {
		above, before := len(l.others), len(l.leavers)
		n := 0
		for ; n == 0 || n < len(order) && order[n].score == order[0].score; n++ {
			if i := order[n].place; s.departed[i] {
				l.leavers = append(l.leavers, s.student[i])
			} else {
				l.others = append(l.others, s.student[i])
			}
		}
		if order = order[n:]; len(l.leavers) > before {
			l.rungs = append(l.rungs, rung{int32(len(l.leavers)), int32(above), int32(len(l.others))})
		}
	}
	return l
}

// pairs weighs the pairs of a leaver and another in which the leaver scores higher.
func (l *ladder) pairs(weights Weights) (won, leavers, others float64) {
	var lost float64
	var last rung
	for _, r := range l.rungs {
		others += weights.sum(l.others[last.tied:r.above])
		here, tied := weights.sum(l.leavers[last.leavers:r.leavers]), weights.sum(l.others[r.above:r.tied])
		lost += here * (others + tied/2)
		leavers, others, last = leavers+here, others+tied, r
	}
	others += weights.sum(l.others[last.tied:])
	return leavers*others - lost, leavers, others
}

func (w Weights) sum(students []int32) float64 {
	var sum uint32
	for _, student := range students {
		sum += uint32(w[student])
	}
	return float64(sum)
}
