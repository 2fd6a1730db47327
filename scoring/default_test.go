package scoring_test

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/scoring"
	"termrisk/student"
)

// counted makes rows that differ only in term_index: for each, so many of 100 leave.
func counted(t *testing.T, leaversByIndex map[int]int) college {
	t.Helper()
	c := college{rules: rulesOf(t, plantedRules)}
	for index := range 10 {
		leavers, ok := leaversByIndex[index]
		for i := 0; ok && i < 100; i++ {
			row := newRow(strconv.Itoa(1000*index+i), index)
			c.train = append(c.train, row)
			if i < leavers {
				row.Outcome = student.Left
			}
		}
	}
	return c
}

func TestBaselinesAreShared(t *testing.T) {
	for name, test := range map[string]struct {
		leavers map[int]int
		hazards map[int]float64
	}{
		"five departures earn a baseline":  {map[int]int{1: 20, 2: 5}, map[int]float64{1: 0.20, 2: 0.05}},
		"fewer share the one before":       {map[int]int{1: 20, 2: 4, 3: 30}, map[int]float64{1: 0.12, 2: 0.12, 3: 0.30}},
		"the first shares the one after":   {map[int]int{1: 2, 2: 10, 3: 30}, map[int]float64{1: 0.06, 2: 0.06, 3: 0.30}},
		"an unseen index shares too":       {map[int]int{2: 20, 4: 10}, map[int]float64{1: 0.20, 3: 0.20, 5: 0.10, 900: 0.10}},
		"an unknown index has its own":     {map[int]int{0: 40, 1: 20}, map[int]float64{0: 0.40, 1: 0.20}},
		"or, if never seen, has the first": {map[int]int{1: 20, 2: 10}, map[int]float64{0: 0.20}},
		"only unknown indexes":             {map[int]int{0: 40}, map[int]float64{0: 0.40, 3: 0.40}},
	} {
		scorer := counted(t, test.leavers).fit(t, scoring.DefaultKind).NewScorer()
		for index, hazard := range test.hazards {
			assert.InDelta(t, hazard, scorer.Hazard(newRow("", index)), 1e-9, "%s: index %d", name, index)
		}
	}
}

func effectsByName(m *scoring.Model) map[string]scoring.Effect {
	effects := map[string]scoring.Effect{}
	for _, e := range m.Effects() {
		effects[e.Name] = e
	}
	return effects
}

func notesOf(m *scoring.Model) string { return strings.Join(m.Notes(), "\n") }

func TestDefaultModelRecoversThePlantedEffects(t *testing.T) {
	effects := effectsByName(plantedCollege(t, 4000).fit(t, scoring.DefaultKind))
	for name, truth := range map[string]float64{"gpa": -1.2, "gpa_change": 0, "months_in_arrears": 0.4, "commute": 0.02, "programme=law": 0} {
		require.Contains(t, effects, name)
		assert.InDelta(t, truth, effects[name].Estimate, 3*effects[name].StdError, name)
	}
	assert.Regexp(t, `^one point less GPA multiplies the odds of leaving by 3\.\d\d$`, effects["gpa"].Sentence)
	assert.Contains(t, effects["programme=law"].Sentence, "programme law rather than arts")
}

func TestConstantAndAliasedColumnsAreDroppedAndNamed(t *testing.T) {
	c := plantedCollege(t, 500)
	for _, row := range c.train {
		row.Covariates[student.GPAChange] = 3 - 2*row.Covariates[student.GPA]
		row.Attributes[programme] = textValue("arts")
		row.Attributes[commute] = numberValue(1)
		if math.IsNaN(row.Covariates[student.MonthsInArrears]) {
			row.Attributes[commute] = numberValue(0) // says the same as that covariate's indicator
		}
	}
	m := c.fit(t, scoring.DefaultKind)
	assert.Contains(t, notesOf(m), "constant or never recorded: programme.")
	assert.Contains(t, notesOf(m), "say the same): gpa_change, months_in_arrears missing.")
	assert.NotContains(t, notesOf(m), "Separation")
	assert.Contains(t, effectsByName(m), "commute", "the indicator goes first")
	assert.NotContains(t, effectsByName(m), "gpa_change")
}

func TestSeparationIsPenalisedAndSaid(t *testing.T) {
	c := plantedCollege(t, 500)
	for i, row := range c.train {
		if row.Outcome.Departed() && i%5 == 0 {
			row.Attributes[programme] = textValue("closed")
		}
	}
	m := c.fit(t, scoring.DefaultKind)
	assert.Contains(t, notesOf(m), "Separation: some values of programme=closed tell")
	assert.InDelta(t, 6, effectsByName(m)["programme=closed"].Estimate, 3)
	assert.InDelta(t, -1.2, effectsByName(m)["gpa"].Estimate, 0.3)
}

func TestMissingIsTheMeanWithAnIndicatorAndUnseenIsTheCommonest(t *testing.T) {
	c := plantedCollege(t, 500)
	m := c.fit(t, scoring.DefaultKind)
	encoded := func(change func(*student.Row)) map[string]float64 {
		row := newRow("", 1)
		x := make([]float64, len(m.Columns))
		byName := map[string]float64{}
		change(row)
		m.Encode(x, row)
		for j, column := range m.Columns {
			byName[column.Name] = x[j]
		}
		return byName
	}
	var sum, count float64
	for _, row := range c.train {
		if arrears := row.Covariates[student.MonthsInArrears]; !math.IsNaN(arrears) {
			sum += arrears
			count++
		}
	}
	missing := encoded(func(row *student.Row) { row.Covariates[student.MonthsInArrears] = math.NaN() })
	assert.InDelta(t, sum/count, missing["months_in_arrears"], 1e-12)
	assert.Equal(t, 1.0, missing["months_in_arrears missing"])

	commonest := encoded(func(*student.Row) {})
	assert.Equal(t, commonest, encoded(func(row *student.Row) { row.Attributes[programme] = textValue("alchemy") }))
	assert.NotEqual(t, commonest, encoded(func(row *student.Row) { row.Attributes[programme] = textValue("law") }))
	assert.Equal(t, commonest, encoded(func(row *student.Row) { row.Attributes[sex] = textValue("m") }), "audit only")
}

func TestUnknownIndexesAreSaid(t *testing.T) {
	assert.Contains(t, notesOf(counted(t, map[int]int{0: 40, 1: 20}).fit(t, scoring.DefaultKind)), "100 rows have an unknown term_index")
}

func TestHopelessDataIsRefused(t *testing.T) {
	c := counted(t, map[int]int{1: 0})
	options := scoring.FitOptions{Kind: scoring.DefaultKind}
	_, err := scoring.Fit(t.Context(), c.rules, c.train, options)
	require.ErrorContains(t, err, "needs both leavers and stayers")
	_, err = scoring.Fit(t.Context(), c.rules, nil, options)
	require.ErrorContains(t, err, "no row has a known outcome")

	rows := planted(600, 1)
	for _, row := range rows {
		row.Attributes[programme] = textValue(row.Student)
	}
	_, err = scoring.Fit(t.Context(), c.rules, rows, options)
	assert.ErrorContains(t, err, "programme has 600 different values")
}
