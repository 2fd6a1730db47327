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

// FlagChance is how likely a row is to be flagged. Only a lot gives anything between 0 and 1, and the
// measures of a lot are then its average over all draws.
type FlagChance func(place int32) float64

// Certain is the chances of flags that are known.
func Certain(flags []bool) FlagChance {
	return func(i int32) float64 { return indicator(flags[i]) }
}

// byLot flags as many rows in each term as these flags do, at random.
func (s *Sample) byLot(flags []bool) FlagChance {
	shares := make([]float64, len(s.Rules.Calendar.Terms))
	for _, roster := range s.rosters() {
		shares[s.term[roster[0]]] = countFlags(flags, roster) / float64(len(roster))
	}
	return func(i int32) float64 { return shares[s.term[i]] }
}

func countFlags(flags []bool, places []int32) (count float64) {
	for _, i := range places {
		count += indicator(flags[i])
	}
	return count
}

// notice is the warning that a departure had.
type notice struct {
	caught float64 // the chance of a flag at some boundary before leaving
	ahead  float64 // the same, before the term of leaving
	terms  float64 // the expected terms from the first flag to the term of leaving, and 0 with no flag
}

// noticeOf goes through the rows that led up to a departure. Who leaves and comes back starts afresh.
func (s *Sample) noticeOf(departure int32, flagged FlagChance) (n notice) {
	first := departure
	for first > 0 && s.student[first-1] == s.student[departure] && !s.departed[first-1] {
		first--
	}
	for i := first; i <= departure; i++ {
		n.ahead = n.caught
		if firstFlag := (1 - n.caught) * flagged(i); firstFlag > 0 {
			n.caught += firstFlag
			n.terms += firstFlag * float64(s.Rules.Calendar.Steps(int(s.term[i]), int(s.term[departure])))
		}
	}
	return n
}

// overDepartures is a ratio of sums over the departures, given each one's notice.
func (s *Sample) overDepartures(flagged FlagChance, terms func(notice) (numerator, denominator float64)) Statistic {
	return s.ratio(func(i int32) (float64, float64) {
		if !s.departed[i] {
			return 0, 0
		}
		return terms(s.noticeOf(i, flagged))
	})
}

// CatchRate is the share of departures whose student was flagged at some boundary before leaving.
func (s *Sample) CatchRate(flagged FlagChance) Statistic {
	return s.overDepartures(flagged, func(n notice) (float64, float64) { return n.caught, 1 })
}

// CaughtAhead is the share of departures whose student was flagged at least a full term before the term of leaving.
func (s *Sample) CaughtAhead(flagged FlagChance) Statistic {
	return s.overDepartures(flagged, func(n notice) (float64, float64) { return n.ahead, 1 })
}

// LeadTime is the mean number of terms from the first flag to the term of leaving, among those caught.
func (s *Sample) LeadTime(flagged FlagChance) Statistic {
	return s.overDepartures(flagged, func(n notice) (float64, float64) { return n.terms, n.caught })
}

// overRows is a ratio of sums over the rows, given whether each is flagged and whether it departs.
func (s *Sample) overRows(flagged FlagChance, terms func(flag, left float64) (numerator, denominator float64)) Statistic {
	return s.ratio(func(i int32) (float64, float64) { return terms(flagged(i), indicator(s.departed[i])) })
}

// FlagRate is the share of rows that are flagged.
func (s *Sample) FlagRate(flagged FlagChance) Statistic { return s.mean(flagged) }

// Accuracy is the share of rows that are flagged and depart, or neither.
func (s *Sample) Accuracy(flagged FlagChance) Statistic {
	return s.overRows(flagged, func(flag, left float64) (float64, float64) { return flag*left + (1-flag)*(1-left), 1 })
}

// Precision is the share of flagged rows that depart.
func (s *Sample) Precision(flagged FlagChance) Statistic {
	return s.overRows(flagged, func(flag, left float64) (float64, float64) { return flag * left, flag })
}

// Sensitivity is the share of departures that are flagged in the term of leaving.
func (s *Sample) Sensitivity(flagged FlagChance) Statistic {
	return s.overRows(flagged, func(flag, left float64) (float64, float64) { return flag * left, left })
}

// Specificity is the share of the other rows that are not flagged.
func (s *Sample) Specificity(flagged FlagChance) Statistic {
	return s.overRows(flagged, func(flag, left float64) (float64, float64) { return (1 - flag) * (1 - left), 1 - left })
}

// F1 is the harmonic mean of precision and sensitivity.
func (s *Sample) F1(flagged FlagChance) Statistic {
	return s.overRows(flagged, func(flag, left float64) (float64, float64) { return 2 * flag * left, flag + left })
}
