package scoring

import (
	"cmp"
	"fmt"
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

// Policy says who is flagged at a boundary: those above a cutoff if Hazard, Precision or BestF1 is
// set, and otherwise as many as there is capacity for.
type Policy struct {
	Capacity Capacity
	PerGroup bool
	// Groups have a capacity of their own. The other students share Capacity or, if PerGroup, each group has it.
	Groups map[string]Capacity

	Hazard    float64 // flags every hazard at or above this
	Precision int     // in percent: flags as many as held-out predictions allow with this share leaving
	BestF1    bool    // flags above the cutoff that had the best held-out F1 at each term_index
	// Horizon is within how many terms leaving counted when those two cutoffs were chosen. 0 means 1.
	Horizon int
}

// ByCapacity reports whether the policy flags a set number of students.
func (p Policy) ByCapacity() bool { return p.Hazard == 0 && !p.NeedsCutoffs() }

// String finishes the sentence "Flags go to ...".
func (p Policy) String() string {
	within := "that term"
	if p.Horizon > 1 {
		within = fmt.Sprintf("within %d terms", p.Horizon)
	}
	top := "the " + p.Capacity.String() + " at highest risk"
	switch {
	case p.Hazard > 0:
		return fmt.Sprintf("every student with a hazard of %.4g%% or more", 100*p.Hazard)
	case p.Precision > 0:
		return fmt.Sprintf("as many students as possible while %d%% of them leave %s", p.Precision, within)
	case p.BestF1:
		return "the students above the cutoff with the best F1 for leaving " + within
	case p.PerGroup:
		top += " in each group"
	}
	if len(p.Groups) > 0 {
		top += " (some groups have a capacity of their own)"
	}
	return top
}

// Threshold is the hazard and id of the last flagged student, or a cutoff.
type Threshold struct {
	Hazard  float64 `json:"hazard"`
	Student string  `json:"student_id"`
	// Contested is true if someone with the same hazard was left unflagged.
	Contested bool `json:"contested,omitempty"`
	// Cutoff is true if the hazard alone decides, so that every tie is flagged.
	Cutoff bool `json:"cutoff,omitempty"`
}

// Thresholds is a policy frozen on one roster. It decides every flag until the next boundary, so a
// correction displaces nobody. A nil threshold flags nobody.
type Thresholds struct {
	// Overall serves every student who has no entry in Groups or ByIndex.
	Overall *Threshold            `json:"overall"`
	Groups  map[string]*Threshold `json:"groups,omitempty"`
	ByIndex map[int]*Threshold    `json:"by_term_index,omitempty"`
}

// Freeze ranks a roster and fixes the thresholds. With a model that fails Check it flags nobody.
func (p Policy) Freeze(roster []Score, m *Model) (t Thresholds) {
	cutoff := func(hazard float64) *Threshold { return &Threshold{Hazard: hazard, Cutoff: true} }
	switch {
	case p.ByCapacity():
		return p.fill(roster)
	case p.Hazard > 0:
		t.Overall = cutoff(p.Hazard)
	case p.Check(m) != nil:
	case p.BestF1:
		t.Overall = cutoff(m.Cutoffs.F1)
		t.ByIndex = map[int]*Threshold{}
		for index, hazard := range m.Cutoffs.F1ByIndex {
			t.ByIndex[index] = cutoff(hazard)
		}
	default:
		t.Overall = cutoff(m.Cutoffs.Precision[p.Precision-1])
	}
	return t
}

// fill sets the thresholds that use up the capacity.
func (p Policy) fill(roster []Score) Thresholds {
	if !p.PerGroup && len(p.Groups) == 0 {
		return Thresholds{Overall: lastFlagged(roster, p.Capacity)}
	}
	var shared []Score
	groups := map[string][]Score{}
	for _, score := range roster {
		_, listed := p.Groups[score.Group]
		if listed || p.PerGroup {
			groups[score.Group] = append(groups[score.Group], score)
		}
		if !listed {
			shared = append(shared, score)
		}
	}
	t := Thresholds{Overall: lastFlagged(shared, p.Capacity), Groups: map[string]*Threshold{}}
	for group, capacity := range p.Groups {
		if capacity.Of(1) == 0 { // even if its first student enrols late
			t.Groups[group] = nil
		}
	}
	for group, members := range groups {
		capacity, listed := p.Groups[group]
		if !listed {
			capacity = p.Capacity
		}
		t.Groups[group] = lastFlagged(members, capacity)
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
	if threshold, ok := t.ByIndex[score.Index]; ok {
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
	tied := score.Hazard == threshold.Hazard
	flagged := tied && threshold.Cutoff || ByRank(score, Score{Student: threshold.Student, Hazard: threshold.Hazard}) <= 0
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
