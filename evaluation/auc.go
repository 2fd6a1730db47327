package evaluation

// AUC is the incident/dynamic AUC: within a calendar term, the chance that a leaver scores above
// someone who does not leave, with ties as half. Terms are averaged with their departures as weights.
func (s *Sample) AUC(scores []float64) Statistic {
	var terms []termRanking
	for _, roster := range s.rosters() {
		terms = append(terms, s.rankTerm(roster, scores))
	}
	return func(weights Weights) float64 {
		var sum, departures float64
		for _, term := range terms {
			if concordant, leavers, others := term.pairs(weights); others > 0 {
				sum += concordant / others
				departures += leavers
			}
		}
		return sum / departures
	}
}

// termRanking is one term's students from the highest score down. Leavers are few, so they are kept
// apart, and the others become runs that are only summed.
type termRanking struct {
	others, leavers []int32
	ties            []tieGroup
}

// tieGroup is the leavers with one score. Its fields are where they end in termRanking.leavers, and
// where the others above them, and those tied with them, end in termRanking.others.
type tieGroup struct{ leavers, above, tied int32 }

func (s *Sample) rankTerm(roster []int32, scores []float64) (r termRanking) {
	for order := rank(roster, scores); len(order) > 0; {
		size := 1
		for size < len(order) && order[size].score == order[0].score {
			size++
		}
		othersAbove, leaversAbove := len(r.others), len(r.leavers)
		for _, row := range order[:size] {
			if s.departed[row.place] {
				r.leavers = append(r.leavers, s.student[row.place])
			} else {
				r.others = append(r.others, s.student[row.place])
			}
		}
		if len(r.leavers) > leaversAbove {
			r.ties = append(r.ties, tieGroup{leavers: int32(len(r.leavers)), above: int32(othersAbove), tied: int32(len(r.others))})
		}
		order = order[size:]
	}
	return r
}

// pairs weighs the pairs of a leaver and another in which the leaver scores higher.
func (r *termRanking) pairs(weights Weights) (concordant, leavers, others float64) {
	var discordant float64
	var last tieGroup
	for _, group := range r.ties {
		others += weights.sum(r.others[last.tied:group.above])
		tiedLeavers := weights.sum(r.leavers[last.leavers:group.leavers])
		tiedOthers := weights.sum(r.others[group.above:group.tied])
		discordant += tiedLeavers * (others + tiedOthers/2)
		leavers += tiedLeavers
		others += tiedOthers
		last = group
	}
	others += weights.sum(r.others[last.tied:])
	return leavers*others - discordant, leavers, others
}

func (w Weights) sum(students []int32) float64 {
	var sum uint32
	for _, student := range students {
		sum += uint32(w[student])
	}
	return float64(sum)
}
