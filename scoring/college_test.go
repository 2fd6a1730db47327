package scoring_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"termrisk/config"
	"termrisk/dataset"
	"termrisk/scoring"
	"termrisk/scoring/model"
	"termrisk/simulate"
	"termrisk/student"
)

// college is rows to fit on, and other students' rows to test on.
type college struct {
	rules       *student.Rules
	train, test []*student.Row
}

func (c college) fit(t testing.TB, kind string) *scoring.Model {
	t.Helper()
	m, err := scoring.Fit(t.Context(), c.rules, c.train, scoring.FitOptions{Kind: kind})
	require.NoError(t, err)
	return m
}

// simulated reads the simulator's college, and tests on the rows that it trains on.
func simulated(t testing.TB, options simulate.Options) college {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, simulate.Write(t.Context(), dir, options))
	cfg, err := config.Load(filepath.Join(dir, "termrisk.yaml"))
	require.NoError(t, err)
	table, err := (&dataset.Folder{Dir: dir, Config: cfg, Now: time.Now()}).Table(t.Context())
	require.NoError(t, err)
	rows := table.Uncensored(math.MaxInt)
	return college{cfg.Rules, rows, rows}
}

const plantedRules = `
grades: {numeric: {min: 0, max: 4, pass: 1}}
covariates: [gpa, gpa_change, months_in_arrears]
attributes:
  commute: {type: number, domain: social}
  programme: {type: category, domain: academic}
  sex: {type: category, audit_only: true}
`

// rulesOf reads a configuration, to which it adds a calendar of twelve terms.
func rulesOf(t testing.TB, yaml string) *student.Rules {
	t.Helper()
	yaml += "terms:\n"
	for term := range 12 {
		yaml += fmt.Sprintf("- {id: T%d, starts: %d-09-01}\n", term, 2000+term)
	}
	path := filepath.Join(t.TempDir(), "termrisk.yaml")
	require.NoError(t, os.WriteFile(path, []byte(yaml), 0o600))
	cfg, err := config.Load(path)
	require.NoError(t, err)
	return cfg.Rules
}

// The places of plantedRules' attributes.
const (
	commute = iota
	programme
	sex
)

func numberValue(x float64) student.Value { return student.Value{Number: x} }

func textValue(text string) student.Value { return student.Value{Number: math.NaN(), Text: text} }

// newRow is an average student's row under plantedRules.
func newRow(id string, index int) *student.Row {
	row := &student.Row{Student: id, Index: index, Outcome: student.Stayed, Attributes: []student.Value{numberValue(30), textValue("arts"), textValue("f")}}
	copy(row.Covariates[:], slices.Repeat([]float64{math.NaN()}, len(row.Covariates)))
	row.Covariates[student.GPA] = 2.5
	row.Covariates[student.GPAChange] = 0
	row.Covariates[student.MonthsInArrears] = 1
	return row
}

// plantedHazard has an effect in each domain. The programme and gpa_change have none.
func plantedHazard(row *student.Row) float64 {
	c := &row.Covariates
	logit := -1.5 - 0.1*float64(row.Index) - 1.2*(c[student.GPA]-2.5) + 0.02*(row.Attributes[commute].Number-30)
	if arrears := c[student.MonthsInArrears]; !math.IsNaN(arrears) {
		logit += 0.4 * (arrears - 1)
	}
	return model.Sigmoid(logit)
}

// planted draws students who follow plantedHazard for at most five terms, and then graduate.
func planted(students int, seed uint64) (rows []*student.Row) {
	random := rand.New(rand.NewPCG(seed, 1))
	for s := range students {
		ability := 2.5 + 0.6*random.NormFloat64()
		minutes := math.Round(60 * random.Float64())
		entry := random.IntN(7)
		subject := []string{"arts", "arts", "law", "science"}[random.IntN(4)]
		for index := 1; index <= 5; index++ {
			row := newRow(fmt.Sprintf("secret-%d-%06d", seed, s), index)
			row.Term = entry + index - 1
			row.Continuing = index > 1
			row.Attributes[commute] = numberValue(minutes)
			row.Attributes[programme] = textValue(subject)
			c := &row.Covariates
			c[student.GPA] = ability + 0.4*random.NormFloat64()
			c[student.GPAChange] = 0.5 * random.NormFloat64()
			c[student.MonthsInArrears] = float64(random.IntN(4))
			if random.IntN(10) == 0 {
				c[student.MonthsInArrears] = math.NaN()
			}
			rows = append(rows, row)
			if random.Float64() < plantedHazard(row) {
				row.Outcome = []student.Outcome{student.Left, student.Left, student.Transferred}[random.IntN(3)]
				break
			} else if index == 5 {
				row.Outcome = student.Graduated
			}
		}
	}
	return rows
}

func plantedCollege(t testing.TB, students int) college {
	t.Helper()
	return college{rulesOf(t, plantedRules), planted(students, 1), planted(2000, 2)}
}
