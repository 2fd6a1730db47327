package scoring

import (
	"cmp"
	"slices"
)

// Score is what ranking needs to know of a student.
type Score struct {
	Student string
	Group   string
	Index   int // term_index
	Hazard  float64
}

// ByRank orders scores by hazard, highest first, and ties by student id in byte order.
func ByRank(a, b Score) int {
	if a.Hazard != b.Hazard {
		return cmp.Compare(b.Hazard, a.Hazard)
	}
	return cmp.Compare(a.Student, b.Student)
}

// Policy says who is flagged at a boundary.
type Policy struct {
	Capacity Capacity
	PerGroup bool
}

// Threshold is the hazard and id of the last flagged student.
type Threshold struct {
	Hazard  float64 `json:"hazard"`
	Student string  `json:"student_id"`
	// Contested is true if someone with the same hazard was left unflagged.
	Contested bool `json:"contested,omitempty"`
}

// Thresholds is a policy frozen on one roster. It decides every flag until the next boundary, so a
// correction displaces nobody. A nil threshold flags nobody.
type Thresholds struct {
	// Overall serves every student whose group has no entry in Groups.
	Overall *Threshold            `json:"overall"`
	Groups  map[string]*Threshold `json:"groups,omitempty"`
}

// Freeze ranks a roster and fixes the thresholds.
func (p Policy) Freeze(roster []Score, _ *Model) Thresholds {
	t := Thresholds{Overall: lastFlagged(roster, p.Capacity)}
	if p.PerGroup {
		groups := map[string][]Score{}
		for _, score := range roster {
			groups[score.Group] = append(groups[score.Group], score)
		}
		t.Groups = map[string]*Threshold{}
		for group, members := range groups {
			t.Groups[group] = lastFlagged(members, p.Capacity)
		}
	}
	return t
}

func lastFlagged(roster []Score, capacity Capacity) *Threshold {
	places := capacity.Of(len(roster))
	if places == 0 {
		return nil
	}
	hazards := make([]float64, len(roster))
	for i := range roster {
		hazards[i] = roster[i].Hazard
	}
	slices.Sort(hazards)
	hazard := hazards[len(hazards)-places]

	var tied []string
	for i := range roster {
		if roster[i].Hazard > hazard {
			places--
		} else if roster[i].Hazard == hazard {
			tied = append(tied, roster[i].Student)
		}
	}
	slices.Sort(tied)
	return &Threshold{Hazard: hazard, Student: tied[places-1], Contested: places < len(tied)}
}

// For returns the threshold that a score is held against, or nil.
func (t *Thresholds) For(score Score) *Threshold {
	if threshold, ok := t.Groups[score.Group]; ok {
		return threshold
	}
	return t.Overall
}

// Verdict is where a score stands against its threshold.
type Verdict struct {
	Flagged, Tied, WonOnTie bool
}

// Judge flags a score that ranks at or above its threshold.
func (t *Thresholds) Judge(score Score) Verdict {
	threshold := t.For(score)
	if threshold == nil {
		return Verdict{}
	}
	flagged, tied := ByRank(score, Score{Student: threshold.Student, Hazard: threshold.Hazard}) <= 0, score.Hazard == threshold.Hazard
	return Verdict{Flagged: flagged, Tied: tied, WonOnTie: flagged && tied && threshold.Contested}
}

// Tally is the totals of a scored roster.
type Tally struct {
	Scored             int     `json:"scored"`
	Flagged            int     `json:"flagged"`
	TiedAtThreshold    int     `json:"tied_at_threshold"`
	ExpectedDepartures float64 `json:"expected_departures"`
}

// Tally adds a roster up.
func (t *Thresholds) Tally(roster []Score) Tally {
	tally := Tally{Scored: len(roster)}
	for _, score := range roster {
		verdict := t.Judge(score)
		tally.ExpectedDepartures += score.Hazard
		if verdict.Flagged {
			tally.Flagged++
		}
		if verdict.Tied {
			tally.TiedAtThreshold++
		}
	}
	return tally
}
