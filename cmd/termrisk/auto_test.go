package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"termrisk/scoring/model"
)

func TestAutoFollowsACauseOfLeavingThatTurnsRound(t *testing.T) {
	// High marks go with staying at first, and then with leaving, while the rate of leaving swings.
	turning := func(_, term int, marks float64) float64 {
		return -2.2 + 0.4*math.Sin(float64(term)/2) + marks*min(-0.9+0.12*float64(term), 0.4)
	}
	dir := drawnCollege{starts: semesters(26), intake: intakesOf(150), logOdds: turning}.write(t)
	auc := map[string]float64{}
	for _, line := range run(t, "compare", "--data", dir, "--through", "T17", "--kinds", "logistic,auto").rows(t) {
		auc[line["kind"]] = number(t, line["auc"])
	}
	assert.Less(t, auc["logistic"], 0.55)
	assert.Greater(t, auc["auto"], 0.58, "the truth has about 0.61")
}

// Nobody leaves before their third term, when last term's GPA, its change and the cumulative GPA all but repeat each other.
func TestInputsThatNearlyRepeatEachOtherStillGiveAFit(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var terms, enrolment, grades strings.Builder
	for term, starts := range semesters(10) {
		fmt.Fprintf(&terms, "- {id: T%d, starts: %s}\n", term, starts.Format("2006-01-02"))
	}
	for n := range 300 {
		entry, points := 2*(n%4), 0.0
		for index := range 3 {
			fmt.Fprintf(&enrolment, "S%d,T%d,enrolled,%d\n", n, entry+index, index+1)
			if index < 2 {
				points = 4 * random.Float64()
				fmt.Fprintf(&grades, "S%d,T%d,maths,%.1f\n", n, entry+index, points)
			}
		}
		if random.Float64() > model.Sigmoid(1.5-points) {
			fmt.Fprintf(&enrolment, "S%d,T%d,graduated,\n", n, entry+3)
		}
	}
	for kind, covariates := range map[string]string{"auto": "gpa", "lasso": "gpa, gpa_change, cumulative_gpa"} {
		dir := writeFolder(t, map[string]string{
			"termrisk.yaml": "grades: {numeric: {min: 0, max: 4, pass: 1}}\ncovariates: [" + covariates + "]\nterms:\n" + terms.String(),
			"enrolment.csv": "student_id,term,status,term_index\n" + enrolment.String(),
			"grades.csv":    "student_id,term,course,grade\n" + grades.String(),
		})
		path, _ := fitFile(t, dir, "--kind", kind)
		everyone := func(map[string]string) bool { return true }
		assert.InDelta(t, 1, observedOverExpectedAmong(t, dir, path, everyone), 0.02, kind)
		// Terms without departures share a baseline with the first that has some, which leaves its hazards up to a fifth short.
		thirdTerm := func(row map[string]string) bool { return row["term_index"] == "3" }
		assert.InDelta(t, 1, 1/observedOverExpectedAmong(t, dir, path, thirdTerm), 0.2, kind)
	}
}

// In this one, the few students who have no grades for a term all happen to stay.
func TestAnOrdinaryCollegeGetsNoWarningOfSeparation(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "college")
	run(t, "simulate", "--students", "3000", "--seed", "1", "--totals", "--out", dir)
	_, fit := fitFile(t, dir)
	assert.NotContains(t, fit.stderr, "Separation")
}

func TestCompareRecommendsNothingOnNoise(t *testing.T) {
	for seed := range uint64(10) {
		dir := drawnCollege{starts: semesters(10), intake: intakesOf(60), logOdds: func(int, int, float64) float64 { return -2 }, seed: seed}.write(t)
		compared := run(t, "compare", "--data", dir, "--kinds", "logistic,naive-bayes,tree,knn")
		assert.Contains(t, compared.stderr, "No better than chance", "seed %d", seed)
		assert.NotContains(t, compared.stderr, "Recommended")
		for _, line := range compared.rows(t) {
			assert.Equal(t, "no better than chance", line["verdict"])
		}
	}
}
