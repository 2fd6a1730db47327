package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/scoring/model"
)

// withoutSeasons writes a folder's configuration elsewhere, with seasons: false.
func withoutSeasons(t *testing.T, dir string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, "termrisk.yaml"))
	require.NoError(t, err)
	return filepath.Join(writeFolder(t, map[string]string{"termrisk.yaml": string(text) + "\nseasons: false\n"}), "termrisk.yaml")
}

// drawnCollege has terms T0, T1 and so on, and a degree of four terms. Each student has one attribute, marks.
type drawnCollege struct {
	starts  []time.Time
	intake  func(term int) int
	logOdds func(entry, term int, marks float64) float64
	seed    uint64
}

func (c drawnCollege) write(t *testing.T) string {
	t.Helper()
	const degreeTerms = 4
	random := rand.New(rand.NewPCG(c.seed, 15))
	var yaml, csv strings.Builder
	yaml.WriteString("covariates: []\nattributes: {marks: {type: number, domain: academic}}\nterms:\n")
	csv.WriteString("student_id,term,status,term_index,marks\n")
	for entry, starts := range c.starts {
		fmt.Fprintf(&yaml, "- {id: T%d, starts: %s}\n", entry, starts.Format(time.DateOnly))
		for n := range c.intake(entry) {
			marks := random.NormFloat64()
			for term := entry; term < min(entry+degreeTerms+1, len(c.starts)); term++ {
				if term == entry+degreeTerms {
					fmt.Fprintf(&csv, "S%d-%d,T%d,graduated,,\n", entry, n, term)
					break
				}
				fmt.Fprintf(&csv, "S%d-%d,T%d,enrolled,%d,%.2f\n", entry, n, term, term-entry+1, marks)
				if random.Float64() < model.Sigmoid(c.logOdds(entry, term, marks)) {
					break
				}
			}
		}
	}
	return writeFolder(t, map[string]string{"termrisk.yaml": yaml.String(), "enrolment.csv": csv.String()})
}

// semesters start in autumn and spring by turns, and wander across the end of August and of January.
func semesters(count int) (starts []time.Time) {
	for term := range count {
		month := []time.Month{time.August, time.January}[term%2]
		starts = append(starts, time.Date(2005+(term+1)/2, month, 26+term*5%11, 0, 0, 0, 0, time.UTC))
	}
	return starts
}

func everyFewDays(days, count int) (starts []time.Time) {
	for term := range count {
		starts = append(starts, time.Date(2005, time.September, 1+days*term, 0, 0, 0, 0, time.UTC))
	}
	return starts
}

func intakesOf(sizes ...int) func(int) int {
	return func(term int) int { return sizes[term%len(sizes)] }
}

// springEntrantsLeave has odds 2.7 times as high, in every term, for those who enter in an odd one.
func springEntrantsLeave(entry, _ int, marks float64) float64 {
	return -2.4 + float64(entry%2) - 0.5*marks
}

// fitFile fits a folder, and returns the model's path and what fit printed.
func fitFile(t *testing.T, dir string, args ...string) (string, result) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "model.json")
	return path, run(t, append([]string{"fit", "--data", dir, "--out", path}, args...)...)
}

// observedOverExpectedAmong is over the rows of table that keep accepts, and whose outcome is known.
func observedOverExpectedAmong(t *testing.T, dir, path string, keep func(row map[string]string) bool) float64 {
	t.Helper()
	predicted := run(t, "predict", "--data", dir, "--model", path).rows(t)
	var observed, expected float64
	for i, row := range run(t, "table", "--data", dir).rows(t) {
		if row["departed"] != "" && keep(row) {
			observed += number(t, row["departed"])
			expected += number(t, predicted[i]["hazard"])
		}
	}
	return observed / expected
}

func TestSpringEntrantsLeaveAsOftenAsExpected(t *testing.T) {
	dir := drawnCollege{starts: semesters(16), intake: intakesOf(900, 300), logOdds: springEntrantsLeave}.write(t)
	laterSpringEntrants := func(row map[string]string) bool {
		term, index := int(number(t, row["term"][1:])), int(number(t, row["term_index"]))
		return term > 8 && (term-index+1)%2 == 1
	}
	for _, kind := range []string{"logistic", "cox", "boosted"} {
		path, _ := fitFile(t, dir, "--through", "T8", "--kind", kind)
		assert.InDelta(t, 1, observedOverExpectedAmong(t, dir, path, laterSpringEntrants), 0.15, kind)
	}
	path, fit := fitFile(t, dir, "--through", "T8", "--config", withoutSeasons(t, dir))
	assert.Greater(t, observedOverExpectedAmong(t, dir, path, laterSpringEntrants), 1.5)
	assert.NotContains(t, fit.stdout+fit.stderr, "season")
}

func TestOnlyAModelWithSeasonsNeedsTheSecondFormat(t *testing.T) {
	dir := drawnCollege{starts: semesters(8), intake: intakesOf(300), logOdds: springEntrantsLeave}.write(t)
	for config, format := range map[string]string{filepath.Join(dir, "termrisk.yaml"): "2", withoutSeasons(t, dir): "1"} {
		path, _ := fitFile(t, dir, "--config", config)
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Contains(t, string(text), `"termrisk_model": `+format)
	}
}

func TestSeasonsThatTheDataDoesNotSupportChangeNothing(t *testing.T) {
	steady := func(_, _ int, marks float64) float64 { return -2 - 0.5*marks }
	shocks := []float64{0.5, -0.4, -0.5, 0.6, 0.1, 0.3, -0.3, -0.5, 0.4, 0.2, -0.2, -0.1}
	shaken := func(_, term int, _ float64) float64 { return -2 + shocks[term] }
	for name, college := range map[string]drawnCollege{
		"no difference":           {starts: semesters(12), intake: intakesOf(400, 200), logOdds: steady},
		"a small college":         {starts: semesters(8), intake: intakesOf(25, 5), logOdds: springEntrantsLeave},
		"good terms and bad":      {starts: semesters(12), intake: intakesOf(600), logOdds: shaken},
		"yearly terms":            {starts: everyFewDays(364, 12), intake: intakesOf(300), logOdds: springEntrantsLeave},
		"blocks for under a year": {starts: everyFewDays(28, 12), intake: intakesOf(300), logOdds: springEntrantsLeave},
	} {
		dir := college.write(t)
		_, fit := fitFile(t, dir)
		_, plain := fitFile(t, dir, "--config", withoutSeasons(t, dir))
		assert.Equal(t, plain, fit, name)
	}
}

func TestOneBadBlockOfThirteenIsFound(t *testing.T) {
	december := func(_, term int, _ float64) float64 {
		if term%13 == 4 {
			return -1
		}
		return -2.5
	}
	dir := drawnCollege{starts: everyFewDays(28, 45), intake: intakesOf(150), logOdds: december}.write(t)
	path, _ := fitFile(t, dir, "--through", "T29")
	nextYear := func(row map[string]string) bool { return row["term"] == "T30" || row["term"] == "T43" }
	assert.InDelta(t, 1, observedOverExpectedAmong(t, dir, path, nextYear), 0.15)
}

func TestASeasonNeverSeenCountsAsTheCommonest(t *testing.T) {
	starts := append(semesters(10), time.Date(2010, time.May, 20, 0, 0, 0, 0, time.UTC))
	dir := drawnCollege{starts: starts, intake: intakesOf(600, 200), logOdds: springEntrantsLeave}.write(t)
	config := filepath.Join(dir, "termrisk.yaml")
	text, err := os.ReadFile(config)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(config, []byte(strings.Replace(string(text), "domain: academic", "audit_only: true", 1)), 0o600))

	path, _ := fitFile(t, dir)
	ofEntrants := map[string]float64{}
	for _, row := range run(t, "predict", "--data", dir, "--model", path).rows(t) {
		if row["term_index"] == "1" {
			ofEntrants[row["term"]] = number(t, row["hazard"])
		}
	}
	assert.InDelta(t, ofEntrants["T8"], ofEntrants["T10"], 1e-12)
	assert.Greater(t, ofEntrants["T9"], 2*ofEntrants["T8"])
}

// testdata/seasons.py made the expected numbers.
func TestSeasonsOnPublicData(t *testing.T) {
	dir := publicData(t, "midfield")
	path, fit := fitFile(t, dir, "--through", "2007-SP")
	got := map[string][]float64{}
	for _, line := range fit.rows(t) {
		got[line["name"]] = []float64{number(t, line["coefficient"]), number(t, line["std_error"])}
	}
	for name, statsmodels := range map[string][]float64{
		"gpa":                                  {-0.3214121, 0.0434931},
		"term_index 12-27":                     {-0.1903963, 0.2765732},
		"season of 15 January at term_index 1": {1.0935575, 0.0404822},
		"season of 25 August at term_index 6":  {-0.4458419, 0.0665527},
	} {
		assert.InDeltaSlice(t, statsmodels, got[name], 1e-6, name)
	}
	laterSpringEntrants := func(row map[string]string) bool {
		return row["term"] > "2008" && strings.HasSuffix(row["term"], "SP") && row["term_index"] == "1"
	}
	assert.InDelta(t, 1, observedOverExpectedAmong(t, dir, path, laterSpringEntrants), 0.15)
	evaluated := run(t, "evaluate", "--data", dir, "--model", path, "--bootstrap", "0")
	assert.Greater(t, metricsOf(t, evaluated)["auc logistic"], 0.66)
}
