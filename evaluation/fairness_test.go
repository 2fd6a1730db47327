package evaluation

import (
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/scoring"
	"termrisk/student"
)

var randomAudits = flag.Int("audits", 100, "how many random groupings each count of groups is audited on")

// stickyCollege has students whose risk, and so whose flag, lasts from term to term.
func stickyCollege(students int, random *rand.Rand) (h *HeldOut, flags []bool) {
	var rows []*student.Row
	var hazards []float64
	for who := range students {
		risk := random.NormFloat64()
		for term := range 1 + random.IntN(10) {
			score := risk + 0.3*random.NormFloat64()
			hazard := 1 / (1 + math.Exp(2.5-score))
			row := &student.Row{Student: fmt.Sprintf("%05d", who), Outcome: student.Stayed}
			row.Term = term
			if random.Float64() < hazard {
				row.Outcome = student.Left
			}
			rows = append(rows, row)
			hazards = append(hazards, hazard)
			flags = append(flags, score > 0.9)
			if row.Outcome == student.Left && random.IntN(3) > 0 {
				break
			}
		}
	}
	return &HeldOut{Sample: NewSample(yearlyRules(10), rows), Hazards: hazards}, flags
}

func isClear(gap Estimate) bool { return gap.Low > 0 || gap.High < 0 }

func TestRandomGroupsSeldomShowAGap(t *testing.T) {
	for _, groups := range []int{6, 60} {
		random := rand.New(rand.NewPCG(1, uint64(groups)))
		accused := 0
		h, flags := stickyCollege(3000, random)
		for range *randomAudits {
			group := ""
			for i, row := range h.Rows {
				if i == 0 || row.Student != h.Rows[i-1].Student {
					group = strconv.Itoa(random.IntN(groups))
				}
				row.Group = group
			}
			levels := h.audit(&batch{}, flags)[0].Levels
			require.Len(t, levels, groups)
			if slices.ContainsFunc(levels, func(l AuditLevel) bool { return isClear(l.FlagGap) || isClear(l.FalseNegativeGap) }) {
				accused++
			}
		}
		t.Logf("%d groups: %d of %d audits show a gap", groups, accused, *randomAudits)
		assert.LessOrEqual(t, 20*accused, *randomAudits, "%d groups", groups)
	}
}

func TestARealGapShowsAmongManyGroups(t *testing.T) {
	h, flags := stickyCollege(6000, rand.New(rand.NewPCG(2, 2)))
	for i, row := range h.Rows {
		group := int(h.student[i]) % 20
		row.Group = fmt.Sprintf("%02d", group)
		flags[i] = group != 0 && flags[i] || group == 1 && h.Hazards[i] > 0.08
	}
	levels := h.audit(&batch{}, flags)[0].Levels
	assert.Positive(t, levels[0].FalseNegativeGap.Low, "nobody in it is flagged")
	assert.Positive(t, levels[1].FlagGap.Low, "it has a lower threshold")
}

// groupsOf audits one term of groups, each given as its students and its leavers. The leavers are flagged.
func groupsOf(t *testing.T, groups map[string][2]int) Audit {
	t.Helper()
	var rows []*student.Row
	var flags []bool
	for name, counts := range groups {
		for n := range counts[0] {
			row := &student.Row{Student: fmt.Sprint(name, n), Group: name, Outcome: student.Stayed}
			if n < counts[1] {
				row.Outcome = student.Left
			}
			rows = append(rows, row)
			flags = append(flags, n < counts[1])
		}
	}
	h := &HeldOut{Sample: NewSample(yearlyRules(1), rows), Hazards: slices.Repeat([]float64{0.2}, len(rows))}
	var pending batch
	audits := h.audit(&pending, flags)
	require.NoError(t, pending.run(t.Context(), h.Sample, 0, 0))
	return audits[0]
}

func TestAnAuditGivesNoStudentAway(t *testing.T) {
	for name, c := range map[string]struct {
		groups map[string][2]int
		want   []string // level, students and departures
		hidden int
	}{
		"a group of one shares a line": {
			map[string][2]int{"Harp": {1, 1}, "Law": {90, 20}, "Music": {60, 12}},
			[]string{"Law 90 20", "Music + (small groups) 61 13"}, 2,
		},
		"a lone leaver takes another group's leavers with them": {
			map[string][2]int{"Harp": {30, 1}, "Law": {90, 20}, "Music": {60, 12}},
			[]string{"Harp 30 null", "Law 90 20", "Music 60 null"}, 0,
		},
		"so does a group in which all left": {
			map[string][2]int{"Harp": {12, 12}, "Law": {90, 20}, "Music": {60, 12}},
			[]string{"Harp 12 null", "Law 90 20", "Music 60 null"}, 0,
		},
		"and small groups in which none did": {
			map[string][2]int{"Harp": {6, 0}, "Lute": {7, 0}, "Law": {90, 20}, "Music": {60, 12}},
			[]string{"(small groups) 13 null", "Law 90 20", "Music 60 null"}, 2,
		},
		"one of two leaves nothing": {map[string][2]int{"Harp": {1, 1}, "Law": {90, 20}}, nil, 2},
	} {
		audit := groupsOf(t, c.groups)
		var got []string
		for _, level := range audit.Levels {
			departures, err := json.Marshal(level.Departures)
			require.NoError(t, err)
			got = append(got, fmt.Sprint(level.Level, " ", level.Students, " ", string(departures)))
			for _, e := range []Estimate{level.CatchRate, level.FalseNegativeRate, level.FalseNegativeGap, level.ObservedOverExpected, level.F1} {
				assert.Equal(t, level.Departures == nil, math.IsNaN(e.Value), name)
			}
		}
		assert.Equal(t, c.want, got, name)
		assert.Equal(t, c.hidden, audit.Hidden, name)
	}
}

func TestARenamedSmallGroupIsStillSmall(t *testing.T) {
	s := sampleOf(slices.Repeat([]string{"ss"}, 66)...)
	for i, row := range s.Rows {
		row.Group = []string{"Law", "Music", "Music"}[s.student[i]%3]
		if s.student[i] < 6 {
			row.Group = []string{"Harp", "Harp Studies"}[row.Term]
		}
	}
	levels, hidden := s.levels(Group)
	require.Len(t, levels, 2)
	assert.Equal(t, []any{"Law + (small groups)", 26, 3}, []any{levels[0].Key, levels[0].Students, hidden})
}

func TestALotIsMeasuredOverAllItsDraws(t *testing.T) {
	s := sampleOf("sl", "l", "ss", "ss", "ss")
	flags := make([]bool, len(s.Rows))
	flags[3], flags[4] = true, true // a fifth of the first term, and a quarter of the second
	lot := s.byLot(flags)
	assert.InDelta(t, (1-0.8*0.75+0.2)/2, s.Value(s.CatchRate(lot)), 1e-12)
	assert.InDelta(t, (0.2+0)/2, s.Value(s.CaughtAhead(lot)), 1e-12)
	assert.InDelta(t, (0.25+0.2)/2, s.Value(s.Sensitivity(lot)), 1e-12)
	assert.InDelta(t, (1-0.9*0.9+0.1)/2, s.catchByLot()[10], 1e-12)
}

func TestNoTenthOfASmallRosterIsShown(t *testing.T) {
	for students, tenths := range map[int]int{12: 0, 100: 10} {
		hazards := make([]float64, students)
		for i := range hazards {
			hazards[i] = float64(i) / 100
		}
		assert.Len(t, sampleOf(slices.Repeat([]string{"s"}, students)...).shownCalibration(hazards), tenths)
	}
}

func TestAScorecardGivesNoLeaverAway(t *testing.T) {
	s := sampleOf(slices.Repeat([]string{"l", "s", "s"}, 30)...)
	model, err := scoring.Fit(t.Context(), s.Rules, s.Rows, scoring.FitOptions{Kind: scoring.DefaultKind})
	require.NoError(t, err)
	for i, row := range s.Rows {
		row.Group = []string{"Law", "Music"}[i%2]
	}
	s.Rows[0].Group, s.Rows[1].Group = "Harp", "Harp"
	measure := func(rows []*student.Row) (*RunResult, error) {
		return MeasureRun(t.Context(), model, rows, model.Hazards(rows), slices.Repeat([]bool{true}, len(rows)))
	}
	card, err := measure(s.Rows)
	require.NoError(t, err)
	require.Len(t, card.Fairness[0].Levels, 2)
	for _, level := range card.Fairness[0].Levels {
		assert.Equal(t, 15, *level.Departures, level.Level)
	}
	_, err = measure(s.Rows[:3])
	assert.ErrorIs(t, err, ErrLoneLeaver)
}
