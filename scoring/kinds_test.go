package scoring_test

import (
	"context"
	"math"
	"runtime"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"termrisk/evaluation"
	"termrisk/scoring"
	"termrisk/scoring/model"
	"termrisk/student"
)

func forEveryKind(t *testing.T, test func(t *testing.T, kind scoring.Kind)) {
	t.Helper()
	for _, kind := range scoring.Kinds {
		t.Run(kind.Name, func(t *testing.T) { test(t, kind) })
	}
}

func requireProbability(t testing.TB, hazard float64) {
	t.Helper()
	if !(hazard > 0 && hazard < 1) {
		t.Fatalf("the hazard is %v", hazard)
	}
}

// strangeRows are rows unlike any in training.
func strangeRows() (rows []*student.Row) {
	for _, index := range []int{0, 1, 6, 1000} {
		for _, x := range []float64{math.NaN(), -1e15, 1e15} {
			row := newRow("strange", index)
			copy(row.Covariates[:], slices.Repeat([]float64{x}, len(row.Covariates)))
			row.Attributes[commute] = numberValue(-x)
			row.Attributes[programme] = textValue("alchemy")
			rows = append(rows, row)
		}
	}
	return rows
}

func TestEveryKind(t *testing.T) {
	c := plantedCollege(t, 2000)
	sample := evaluation.NewSample(c.rules, c.test)
	truth := make([]float64, len(c.test))
	for i, row := range c.test {
		truth[i] = plantedHazard(row)
	}
	bestAUC := sample.Value(sample.AUC(truth))

	forEveryKind(t, func(t *testing.T, kind scoring.Kind) {
		m := c.fit(t, kind.Name)
		hazards := m.Hazards(c.test)

		t.Run("learns the planted effects", func(t *testing.T) {
			assert.Greater(t, sample.Value(sample.AUC(hazards)), 0.5+0.75*(bestAUC-0.5))
			weak := newRow("weak", 2)
			strong := newRow("strong", 2)
			scorer := m.NewScorer()
			weak.Covariates[student.GPA], strong.Covariates[student.GPA] = 1.5, 3.5
			assert.Greater(t, scorer.Hazard(weak), 2*scorer.Hazard(strong))
			assert.Equal(t, "gpa", scorer.Reasons(weak, false)[0].Name)
		})
		t.Run("is calibrated on other students", func(t *testing.T) {
			assert.InEpsilon(t, 1, sample.Value(sample.ObservedOverExpected(hazards)), 0.10)
			assert.Less(t, sample.Value(sample.CalibrationError(hazards)), 0.03)
		})
		t.Run("survives the model file", func(t *testing.T) {
			text, err := m.Marshal()
			require.NoError(t, err)
			assert.NotContains(t, string(text), "secret", "a student id")
			read, err := scoring.Unmarshal(text, c.rules)
			require.NoError(t, err)
			assert.Equal(t, m.ID, read.ID)
			assert.Equal(t, m.Notes(), read.Notes())
			assert.Equal(t, hazards, read.Hazards(c.test))
			if kind.Yardstick {
				assert.ErrorContains(t, read.Match(), "yardstick")
			} else {
				assert.NoError(t, read.Match())
			}
		})
		t.Run("gives a probability for any row", func(t *testing.T) {
			for _, row := range strangeRows() {
				requireProbability(t, m.NewScorer().Hazard(row))
				domains := m.NewScorer().Domains(row)
				assert.Less(t, math.Abs(floats.Sum(domains[:])), math.Inf(1))
			}
		})
	})
}

func TestASeedGivesTheSameModelOnAnyNumberOfCores(t *testing.T) {
	small := college{rules: rulesOf(t, plantedRules), train: planted(150, 3)}
	large := college{rules: small.rules, train: planted(4000, 3)} // boosting shares out only many rows
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	forEveryKind(t, func(t *testing.T, kind scoring.Kind) {
		c := small
		if kind.Name == "boosted" || kind.Name == "logistic" || kind.Name == "cox" {
			c = large
		}
		runtime.GOMAXPROCS(1)
		alone := c.fit(t, kind.Name)
		runtime.GOMAXPROCS(5)
		assert.Equal(t, alone.ID, c.fit(t, kind.Name).ID)
	})
	other, err := scoring.Fit(t.Context(), small.rules, small.train, scoring.FitOptions{Kind: "forest", Options: model.Options{Seed: 1}})
	require.NoError(t, err)
	assert.NotEqual(t, small.fit(t, "forest").ID, other.ID)
}

func TestEveryKindFitsAwkwardData(t *testing.T) {
	rules := rulesOf(t, plantedRules)
	for name, spoil := range map[string]func(i int, row *student.Row){
		"no covariates": func(_ int, row *student.Row) {
			row.Covariates, row.Attributes = newRow("", 1).Covariates, newRow("", 1).Attributes
		},
		"unknown index": func(_ int, row *student.Row) { row.Index = 0 },
		"one term": func(i int, row *student.Row) {
			row.Student = strconv.Itoa(1000 + i)
			row.Term = 0
			row.Index = 1
		},
		"an outlier":     func(i int, row *student.Row) { row.Attributes[commute].Number += 1e15 * float64(max(1-i, 0)) },
		"a perfect leak": func(_ int, row *student.Row) { row.Attributes[programme] = textValue(row.Outcome.String()) },
	} {
		c := college{rules: rules, train: planted(40, 4)}
		for i, row := range c.train {
			spoil(i, row)
		}
		sample := evaluation.NewSample(rules, c.train)
		t.Run(name, func(t *testing.T) {
			forEveryKind(t, func(t *testing.T, kind scoring.Kind) {
				m := c.fit(t, kind.Name)
				assert.InDelta(t, 1, sample.Value(sample.ObservedOverExpected(m.Hazards(c.train))), 0.25)
				for _, hazard := range m.Hazards(strangeRows()) {
					requireProbability(t, hazard)
				}
			})
		})
	}
}

func TestEveryKindStopsWhenCancelled(t *testing.T) {
	rules := rulesOf(t, plantedRules)
	rows := planted(100, 5)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	forEveryKind(t, func(t *testing.T, kind scoring.Kind) {
		_, err := scoring.Fit(ctx, rules, rows, scoring.FitOptions{Kind: kind.Name})
		assert.ErrorIs(t, err, context.Canceled)
	})
}

func TestTooFewLeaversAreRefused(t *testing.T) {
	_, err := scoring.Fit(t.Context(), rulesOf(t, plantedRules), planted(8, 5), scoring.FitOptions{Kind: "boosted"})
	assert.ErrorContains(t, err, "boosted needs 10 students who have departed, and the data has 1; logistic works with fewer")
}

// Leaving is likeliest at both ends of the commute, which no line can show.
func TestFlexibleKindsLearnACurve(t *testing.T) {
	bend := func(rows []*student.Row) []*student.Row {
		for i, row := range rows {
			far := math.Abs(row.Attributes[commute].Number-30) > 20
			row.Student = strconv.Itoa(1e6 + i)
			row.Index = 1
			row.Outcome = student.Stayed
			if far && i%2 == 0 || i%20 == 0 {
				row.Outcome = student.Left
			}
		}
		return rows
	}
	c := college{rulesOf(t, plantedRules), bend(planted(500, 6)), bend(planted(500, 7))}
	sample := evaluation.NewSample(c.rules, c.test)
	auc := func(kind string) float64 { return sample.Value(sample.AUC(c.fit(t, kind).Hazards(c.test))) }
	assert.Less(t, auc("logistic"), 0.6)
	for _, kind := range []string{"tree", "boosted", "forest", "rsf", "csf", "knn", "svm", "mlp", "cnn", "deepsurv", "n-mtlr", "pem-nn", "pem-snn", "auto"} {
		assert.Greater(t, auc(kind), 0.7, kind)
	}
}

func TestAutoTakesOnlyTheFeedsThatAreConfigured(t *testing.T) {
	var names []string
	for _, in := range plantedCollege(t, 100).fit(t, "auto").Inputs {
		names = append(names, in.Name)
	}
	assert.Subset(t, names, []string{"cumulative_gpa", "earlier_credits", "total_terms_away", "commute"})
	assert.NotContains(t, names, "attendance")
	assert.NotContains(t, names, "sex")
}

func TestTimeRegressionsExpectWeakStudentsToLeaveSooner(t *testing.T) {
	c := plantedCollege(t, 1000)
	for _, kind := range []string{"linear-time", "svr-time"} {
		m := c.fit(t, kind)
		termsLeft := func(index int, gpa float64) float64 {
			row := newRow("", index)
			x := make([]float64, len(m.Columns))
			row.Covariates[student.GPA] = gpa
			m.Encode(x, row)
			return m.Learnt.(model.TimePredictor).TermsLeft(index, x)
		}
		assert.Less(t, termsLeft(1, 1.5)+0.5, termsLeft(1, 3.5), kind)
		assert.InDelta(t, 1, termsLeft(5, 2.5), 0.5, "%s: nobody has a sixth term", kind)
	}
}
