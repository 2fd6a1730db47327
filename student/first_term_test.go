package student_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"termrisk/student"
)

func TestWhichTermIsTheDatasFirst(t *testing.T) {
	const none = student.NoTerm
	for name, c := range map[string]struct {
		rows                []int
		beforeExpiry, first int
	}{
		"no rows":                       {[]int{0, 0}, none, none},
		"one stray":                     {[]int{1, 0, 500, 450}, none, 2},
		"a trickle":                     {[]int{1, 3, 8, 20, 45, 500}, none, 5},
		"a tenth of the next":           {[]int{0, 50, 500}, none, 1},
		"under a tenth":                 {[]int{0, 49, 500}, none, 2},
		"a stray before a real intake":  {[]int{1, 100, 500}, none, 1},
		"a tiny college":                {[]int{1, 19, 19}, none, 0},
		"no longer tiny":                {[]int{1, 20}, none, 1},
		"steady growth":                 {[]int{30, 100, 400, 2000}, none, 0},
		"a thin term in between":        {[]int{500, 2, 600}, none, 0},
		"thinned by retention":          {[]int{0, 0, 3, 500}, 1, 1},
		"a stray after retention":       {[]int{1, 0, 10, 90, 500}, 1, 1},
		"a real intake after retention": {[]int{400, 0, 3, 500}, 1, 0},
		"everyone expired":              {[]int{0, 0}, 1, 1},
	} {
		assert.Equal(t, c.first, student.FirstTerm(c.rows, c.beforeExpiry), name)
	}
}

func TestAStrayDoesNotHideAHalfRegisteredTerm(t *testing.T) {
	rules := newRules()
	careers := []student.Career{load(t, rules, "T0 enrolled").Career("stray", student.AtStart)}
	for _, career := range shrinkingCollege(t, rules, 200, 200, 190, 180, 80) {
		careers = append(careers, student.Career{Rows: career.Rows[1:], Visibility: career.Visibility[1:]})
	}
	table := student.NewTable(rules, careers, day("2030-01-01"))
	assert.Equal(t, rules.Calendar.Find("T4"), table.HalfRegistered)
}
