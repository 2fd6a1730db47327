package scoring_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/scoring"
	"termrisk/student"
)

var topTwo = scoring.Policy{Capacity: scoring.HeadCount(2)}

// twoRatesModel gives a hazard of 30% at term_index 1, and of 10% later.
func twoRatesModel(t *testing.T) *scoring.Model {
	t.Helper()
	return counted(t, map[int]int{1: 30, 2: 10}).fit(t, scoring.DefaultKind)
}

// afterEveryTerm is late enough for no run to be early.
var afterEveryTerm = time.Date(2020, time.January, 1, 0, 0, 0, 0, time.UTC)

func TestARosterKeepsItsOrderAndCountsTheFeedsOfContinuingStudents(t *testing.T) {
	rows := []*student.Row{newRow("c", 2), newRow("a", 1), newRow("b", 2)}
	rows[0].Continuing = true
	rows[0].HasFeed[student.Grades] = true
	rows[1].HasFeed[student.Grades] = true
	rows[2].Continuing = true

	roster := twoRatesModel(t).ScoreRoster(student.BoundaryOf(3), rows)
	assert.Equal(t, student.BoundaryOf(3), roster.Moment)
	require.Len(t, roster.Scores, 3)
	for i, hazard := range []float64{0.1, 0.3, 0.1} {
		assert.Equal(t, rows[i].Student, roster.Scores[i].Student)
		assert.InDelta(t, hazard, roster.Scores[i].Hazard, 1e-9)
	}
	assert.Equal(t, 2, roster.Coverage.Continuing)
	assert.Equal(t, 0.5, roster.Coverage.Share(student.Grades))
}

func TestAPlanHasTheSameThresholdAndTallyHeldOrNot(t *testing.T) {
	m := twoRatesModel(t)
	roster := scoring.Roster{Moment: student.BoundaryOf(3), Scores: []scoring.Score{
		{Student: "c", Hazard: 0.25}, {Student: "a", Hazard: 0.5}, {Student: "b", Hazard: 0.25}, {Student: "d", Hazard: 0.125},
	}}
	for sizeBefore, held := range map[int]bool{4: false, 400: true} {
		roster.SizeBefore = sizeBefore
		plan := m.Plan(topTwo, roster, afterEveryTerm)
		assert.Equal(t, held, plan.Holds.Stop(false))
		assert.Equal(t, &scoring.Threshold{Hazard: 0.25, Student: "b", Contested: true}, plan.Thresholds.Overall)
		assert.Equal(t, scoring.Tally{Scored: 4, Flagged: 2, TiedAtThreshold: 2, ExpectedDepartures: 1.125}, plan.Tally)
	}
}

func TestDoubtsAreThePlansHoldsAndAttributesThatNobodyHas(t *testing.T) {
	m := plantedCollege(t, 200).fit(t, scoring.DefaultKind)
	rows := []*student.Row{newRow("a", 1), newRow("b", 1)}
	roster := m.ScoreRoster(student.BoundaryOf(3), rows)
	rows[0].Attributes[commute] = student.NoValue()
	assert.Empty(t, m.Doubts(m.Plan(topTwo, roster, afterEveryTerm), rows))

	rows[1].Attributes[commute] = student.NoValue()
	roster.SizeBefore = 5
	assert.Equal(t, []string{
		"the roster of 2 is under half of the 5 in T2, so the service would hold this run.",
		"the model uses commute, and nobody on the roster has a value for it.",
	}, m.Doubts(m.Plan(topTwo, roster, afterEveryTerm), rows))
}

func TestCheckRun(t *testing.T) {
	c := plantedCollege(t, 200)
	plain := c.fit(t, scoring.DefaultKind)
	withCutoffs := c.fit(t, scoring.DefaultKind)
	require.NoError(t, withCutoffs.SetCutoffs(&scoring.Cutoffs{Horizon: 1, F1: 0.2}))
	underOtherRules, err := scoring.Unmarshal(fileOf(t, c, scoring.DefaultKind), rulesOf(t, "grades: {letters: us}\n"))
	require.NoError(t, err)

	boundary := student.BoundaryOf(3)
	bestF1 := scoring.Policy{BestF1: true}
	for name, test := range map[string]struct {
		model   *scoring.Model
		policy  scoring.Policy
		moment  student.Moment
		refusal string
	}{
		"a boundary":             {plain, topTwo, boundary, ""},
		"a week within the term": {plain, topTwo, student.Moment{Term: 3, Week: 1}, "scores term boundaries, and not week 1"},
		"cutoffs that it has":    {withCutoffs, bestF1, boundary, ""},
		"cutoffs that it lacks":  {plain, bestF1, boundary, "the model has none"},
		"another configuration":  {underOtherRules, topTwo, boundary, "does not match the configuration"},
		"a yardstick":            {c.fit(t, "linear-time"), topTwo, boundary, "cannot score students"},
	} {
		err := test.model.CheckRun(test.policy, test.moment)
		if test.refusal == "" {
			assert.NoError(t, err, name)
		} else {
			assert.ErrorContains(t, err, test.refusal, name)
		}
	}
}
