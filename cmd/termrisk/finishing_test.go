package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// plannedCollege has 100 entrants each autumn. The plan gives the nth of them a group, a number of terms and an end.
func plannedCollege(years int, plan func(n int) (group string, terms int, graduates bool)) *stopOutCollege {
	college := &stopOutCollege{}
	for n := range years * 100 {
		group, terms, graduates := plan(n % 100)
		student := career{group: group, graduates: graduates}
		for term := range terms {
			student.terms = append(student.terms, 2*(n/100)+term)
		}
		college.careers = append(college.careers, student)
	}
	return college
}

func TestForecastLearnsEachProgrammesLength(t *testing.T) {
	college := plannedCollege(8, func(n int) (string, int, bool) {
		switch {
		case n < 20:
			return [...]string{"Short", "Long"}[n%2], 1 + n%3, false
		case n < 50:
			return "Short", 4, true
		}
		return "Long", 8, true
	})
	graduations := map[string]float64{}
	for _, row := range run(t, "forecast", "--data", college.folder(t, 15), "--by", "group", "--horizon", "1").rows(t) {
		graduations[row["group"]] = number(t, row["expected_graduations"])
	}
	assert.InDelta(t, 30, graduations["Short"], 3)
	assert.InDelta(t, 50, graduations["Long"], 3)
}

func TestReportsLifeTableEndsInOneLine(t *testing.T) {
	college := newStopOutCollege(4, 8, 100, 0)
	college.careers = append(college.careers, career{group: "Law", terms: []int{0, 1, 2, 3, 4, 5, 6, 7}})
	assert.Contains(t, reportOf(t, college.folder(t, 15)), "6 and later")
}
