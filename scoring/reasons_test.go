package scoring_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"termrisk/scoring"
	"termrisk/scoring/model"
	"termrisk/student"
)

func namesOf(e scoring.Explanation) (names []string) {
	for _, reason := range e.Reasons {
		names = append(names, reason.Name)
	}
	return names
}

func troubledRow() *student.Row {
	row := newRow("troubled", 2)
	row.Covariates[student.GPA] = 1
	row.Covariates[student.MonthsInArrears] = 4
	row.Attributes[commute] = numberValue(59)
	return row
}

func TestReasonsAreTheInputsThatRaiseRiskMost(t *testing.T) {
	m := plantedCollege(t, 2000).fit(t, scoring.DefaultKind)
	e := m.NewScorer().Explain(troubledRow(), false)
	require.Equal(t, []string{"gpa", "months_in_arrears", "social"}, namesOf(e), "the grade covariates are one reason")
	assert.Equal(t, 1.0, e.Reasons[0].Value.Number)
	assert.InDelta(t, 1.2*1.6, e.Reasons[0].Effect, 0.3)
	assert.Regexp(t, `^The record gives last term's GPA as 1, against an average of 2\.\d+; students like this have left more often\.$`, e.Reasons[0].Sentence)

	social := e.Reasons[2]
	assert.True(t, social.Value.Missing())
	assert.NotRegexp(t, "commute|59", social.Sentence)

	assert.Equal(t, []string{"gpa", "months_in_arrears", "tie"}, namesOf(m.NewScorer().Explain(troubledRow(), true)))

	thriving := newRow("thriving", 2)
	thriving.Covariates[student.GPA] = 4
	thriving.Covariates[student.MonthsInArrears] = 0
	thriving.Attributes[commute] = numberValue(1)
	assert.Subset(t, []string{"programme"}, namesOf(m.NewScorer().Explain(thriving, false)), "nothing but noise raises this risk")
}

func TestAMissingValueReadsAsNoRecord(t *testing.T) {
	c := plantedCollege(t, 1000)
	for i, row := range c.train {
		if row.Outcome.Departed() && i%2 == 0 {
			row.Covariates[student.MonthsInArrears] = math.NaN()
		}
	}
	row := newRow("", 1)
	row.Covariates[student.MonthsInArrears] = math.NaN()
	reason := c.fit(t, scoring.DefaultKind).NewScorer().Explain(row, false).Reasons[0]
	assert.True(t, reason.Value.Missing())
	assert.Contains(t, reason.Sentence, "no record of the number of months in fee arrears")
}

func TestDomainsAddUpToTheRiskAboveTheAverageStudent(t *testing.T) {
	c := plantedCollege(t, 500)
	for _, kind := range []string{"logistic", "pem-snn"} {
		m := c.fit(t, kind)
		for _, row := range c.test[:50] {
			above := model.Logit(m.NewScorer().Hazard(row)) - model.Logit(m.Learnt.Hazard(row.Index, m.Averages[row.Index]))
			domains := m.NewScorer().Explain(row, false).Domains
			require.InDelta(t, above, floats.Sum(domains[:]), 1e-9, kind)
		}
		domains := m.NewScorer().Explain(troubledRow(), false).Domains
		assert.True(t, domains[0] > domains[1] && domains[0] > domains[2] && min(domains[1], domains[2]) > 0, "%s: %v", kind, domains)
	}
}
