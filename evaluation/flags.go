package evaluation

import "termrisk/scoring"

// Flags replays each term's boundary under a capacity policy, and says which rows it flags.
func (s *Sample) Flags(scores []float64, policy scoring.Policy) []bool {
	flags := make([]bool, len(scores))
	for _, roster := range s.rosters() {
		s.flag(flags, roster, scores, policy, nil)
	}
	return flags
}

func (s *Sample) flag(flags []bool, places []int32, scores []float64, policy scoring.Policy, model *scoring.Model) {
	roster := make([]scoring.Score, len(places))
	for at, i := range places {
		roster[at] = scoring.ScoreOf(s.rows[i], scores[i])
	}
	thresholds := policy.Freeze(roster, model)
	for at, i := range places {
		flags[i] = thresholds.Judge(roster[at]).Flagged
	}
}

// leadTimeOf gives each departure the terms since its student was first flagged: 0 for a first flag at the
// start of the term of leaving, and -1 for none. Who leaves and comes back starts afresh.
func (s *Sample) leadTimeOf(flags []bool) func(place int32) int {
	return func(departure int32) int {
		terms := -1
		for i := departure; i >= 0 && s.student[i] == s.student[departure]; i-- {
			if i != departure && s.departed[i] {
				break
			}
			if flags[i] {
				terms = s.Rules.Calendar.Steps(int(s.term[i]), int(s.term[departure]))
			}
		}
		return terms
	}
}

// overDepartures is a ratio of sums over the departures, given each one's lead time.
func (s *Sample) overDepartures(flags []bool, terms func(lead int) (numerator, denominator float64)) Statistic {
	leadOf := s.leadTimeOf(flags)
	return s.ratio(func(i int32) (float64, float64) {
		if !s.departed[i] {
			return 0, 0
		}
		return terms(leadOf(i))
	})
}

// CatchRate is the share of departures whose student was flagged at some boundary before leaving.
func (s *Sample) CatchRate(flags []bool) Statistic {
	return s.overDepartures(flags, func(lead int) (float64, float64) { return indicator(lead >= 0), 1 })
}

// CaughtAhead is the share of departures whose student was flagged at least a full term before the term of leaving.
func (s *Sample) CaughtAhead(flags []bool) Statistic {
	return s.overDepartures(flags, func(lead int) (float64, float64) { return indicator(lead >= 1), 1 })
}

// LeadTime is the mean number of terms from the first flag to the term of leaving, among those caught.
func (s *Sample) LeadTime(flags []bool) Statistic {
	return s.overDepartures(flags, func(lead int) (float64, float64) {
		return float64(max(lead, 0)), indicator(lead >= 0)
	})
}

// FlagRate is the share of rows that are flagged.
func (s *Sample) FlagRate(flags []bool) Statistic {
	return s.mean(func(i int32) float64 { return indicator(flags[i]) })
}

// Accuracy is the share of rows that are flagged and depart, or neither.
func (s *Sample) Accuracy(flags []bool) Statistic {
	return s.mean(func(i int32) float64 { return indicator(flags[i] == s.departed[i]) })
}

// Precision is the share of flagged rows that depart.
func (s *Sample) Precision(flags []bool) Statistic {
	return s.ratio(func(i int32) (float64, float64) { return indicator(flags[i] && s.departed[i]), indicator(flags[i]) })
}

// Sensitivity is the share of departures that are flagged in the term of leaving.
func (s *Sample) Sensitivity(flags []bool) Statistic {
	return s.ratio(func(i int32) (float64, float64) {
		return indicator(flags[i] && s.departed[i]), indicator(s.departed[i])
	})
}

// Specificity is the share of the other rows that are not flagged.
func (s *Sample) Specificity(flags []bool) Statistic {
	return s.ratio(func(i int32) (float64, float64) {
		return indicator(!flags[i] && !s.departed[i]), indicator(!s.departed[i])
	})
}

// F1 is the harmonic mean of precision and sensitivity.
func (s *Sample) F1(flags []bool) Statistic {
	return s.ratio(func(i int32) (float64, float64) {
		return 2 * indicator(flags[i] && s.departed[i]), indicator(flags[i]) + indicator(s.departed[i])
	})
}
