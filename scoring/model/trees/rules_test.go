package trees

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"termrisk/scoring/model"
	"termrisk/scoring/model/internal/modeltest"
	"termrisk/student"
)

func allRows(data *model.Data) []int32 {
	rows := make([]int32, len(data.Rows))
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}

// rootSplit is the best cut of the first column under a rule.
func rootSplit(data *model.Data, r rule) split {
	bins := newBinned(data)
	pairs := make([]gradientPair, len(data.Rows))
	c, total := r.score(pairs, allRows(data))
	histograms := make([]histogram, 1)
	bins.sum(histograms, []int{0}, allRows(data), pairs)
	return c.best(0, histograms[0][:len(bins.cuts[0])], total)
}

// The values in these tests are worked by hand, mostly for 10 leavers of 100 against 40 of 100.

func TestGiniGainIsTheFallInImpurity(t *testing.T) {
	data := modeltest.TwoByTwo(10, 40)
	// The impurity 2p(1-p) falls from 0.375 to (0.18 + 0.48) / 2. A gain is that fall times half the rows.
	assert.InDelta(t, 0.045*100, rootSplit(data, newGini(data)).gain, 1e-12)
}

func TestASplitLeavesEnoughRowsOnEachSide(t *testing.T) {
	for students, splits := range map[int]bool{minLeafRows - 1: false, minLeafRows: true} {
		for _, side := range []float64{-1, 1} {
			data := modeltest.Data(
				modeltest.Cell{X: []float64{0}, Students: 100, Leavers: 10},
				modeltest.Cell{X: []float64{side}, Students: students, Leavers: 40},
			)
			assert.Equal(t, splits, rootSplit(data, newGini(data)).gain > 0, "%d students at %g", students, side)
		}
	}
}

func TestOneTreeSplitsOnlyWherePearsonsTestIsSignificant(t *testing.T) {
	// Pearson's statistic is n(ad-bc)² over the product of the margins. Its 1% point is 6.63.
	for leavers, want := range map[int]struct {
		statistic float64
		splits    bool
	}{
		23: {200 * 1300 * 1300 / (100 * 100 * 33 * 167.0), false}, // 6.13
		24: {200 * 1400 * 1400 / (100 * 100 * 34 * 166.0), true},  // 6.95
		40: {24, true},
	} {
		data := modeltest.TwoByTwo(10, leavers)
		r := &significant{gini: newGini(data)}
		s := rootSplit(data, r)
		assert.InDelta(t, want.statistic, s.gain/r.variance, 1e-9)
		assert.Equal(t, want.splits, r.merit(s) > 0, "%d leavers", leavers)
	}
}

func TestLogRankGainSumsSquaredExcessOverExpected(t *testing.T) {
	data := modeltest.TwoByTwo(10, 40)
	// Each side expects 25 departures: (10-25)²/25 + (40-25)²/25.
	assert.InDelta(t, 18, rootSplit(data, logRank{newFutures(data)}).gain, 1e-4)
}

func TestTheMaximallySelectedStatisticOfOneTermIsPearsons(t *testing.T) {
	data := modeltest.TwoByTwo(10, 40)
	r := &maxStat{futures: newFutures(data)}
	s := rootSplit(data, r)
	assert.InDelta(t, 24, s.gain/r.variance, 1e-4)
	assert.Positive(t, r.merit(s))

	data = modeltest.TwoByTwo(24, 26) // a statistic of 0.11, which chance passes three times in four
	r = &maxStat{futures: newFutures(data)}
	assert.Zero(t, r.merit(rootSplit(data, r)))
}

func TestExpectedDeparturesAreNelsonAalen(t *testing.T) {
	rows := []*student.Row{
		{Student: "a", Outcome: student.Left},
		{Student: "b", Outcome: student.Stayed}, {Student: "b", Outcome: student.Left},
		{Student: "c", Outcome: student.Stayed}, {Student: "c", Outcome: student.Stayed},
		{Student: "d", Outcome: student.Graduated},
	}
	data := model.NewData(nil, rows, func([]float64, int) {})
	classes := newFutures(data)
	_, expected := classes.expected(allRows(data))
	// Of six landmarks two depart in their first term. Two are followed for a second, and one departs in it.
	const oneTerm, twoTerms = 2.0 / 6, 2.0/6 + 1.0/2
	for i, want := range []float64{oneTerm, twoTerms, oneTerm, twoTerms, oneTerm, oneTerm} {
		assert.InDelta(t, want, expected[classes[i]], 1e-12, "row %d", i)
	}
}

func TestThePValueOfOneCutIsJustAboveTheChiSquaredTail(t *testing.T) {
	for _, statistic := range []float64{2, 3.84, 6.63, 24} {
		exact := math.Erfc(math.Sqrt(statistic / 2))
		bound := math.Exp(logPValue(statistic, 1))
		assert.GreaterOrEqual(t, bound, exact)
		assert.Less(t, bound, 1.07*exact)
	}
}

func TestThePValueGrowsWithTheCutsUpToALimit(t *testing.T) {
	assert.InDelta(t, math.Log(5), logPValue(9, 5)-logPValue(9, 1), 1e-12, "Bonferroni")
	// Lausen and Schumacher's φ(b)(4/b + (b - 1/b) ln 81), at b = 3, is 0.0044318 × 13.052.
	assert.InDelta(t, 0.05784, math.Exp(logPValue(9, 255)), 1e-5)
}
