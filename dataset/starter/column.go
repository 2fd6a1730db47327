package starter

import (
	"regexp"
	"slices"
	"strings"

	"termrisk/events"
	"termrisk/internal/tabular"
	"termrisk/student"
)

// maxValues is how many of a column's values are told apart.
const maxValues = 2000

// column is one column of a table, with the values that it was found to hold.
type column struct {
	name   string
	at     int
	values []string // the first maxValues, in order of appearance
	counts map[string]*int
	blanks int
}

func (c *column) add(value []byte) {
	switch n := c.counts[string(value)]; {
	case n != nil:
		*n++
	case isBlank(value):
		c.blanks++
	case len(c.values) < maxValues:
		c.values = append(c.values, string(value))
		c.counts[string(value)] = new(1)
	}
}

func isBlank(value []byte) bool { return len(value) == 0 || events.MayBeNull(value) }

// share is how many of the column's distinct values pass a test, from 0 to 1.
func (c *column) share(passes func(value string) bool) float64 {
	passed := 0
	for _, value := range c.values {
		if passes(value) {
			passed++
		}
	}
	return float64(passed) / float64(max(len(c.values), 1))
}

func (c *column) all(passes func(value string) bool) bool { return c.share(passes) == 1 }

func (c *column) repeats() bool {
	return slices.ContainsFunc(c.values, func(value string) bool { return *c.counts[value] > 1 })
}

func (c *column) isCalled(names string) bool { return isAmong(c.name, names) }

func isAmong(text, names string) bool {
	folded := tabular.Fold(text)
	return slices.ContainsFunc(strings.Fields(names), func(name string) bool { return tabular.Fold(name) == folded })
}

var wordPattern = regexp.MustCompile(`\p{Lu}?\p{Ll}+|\p{Lu}+|\pN+`)

// mentions reports whether a word of the column's name begins in one of some ways.
func (c *column) mentions(beginnings string) bool {
	for _, word := range wordPattern.FindAllString(c.name, -1) {
		begins := func(beginning string) bool { return strings.HasPrefix(strings.ToLower(word), beginning) }
		if slices.ContainsFunc(strings.Fields(beginnings), begins) {
			return true
		}
	}
	return false
}

func namesOf(columns []*column) (names []string) {
	for _, c := range columns {
		names = append(names, c.name)
	}
	return names
}

// readNumber reads a number with either decimal mark, or a percentage.
func readNumber(value string) (float64, bool) {
	return student.ParseNumber(strings.Replace(strings.TrimSuffix(value, "%"), ",", ".", 1))
}

func isNumber(value string) bool {
	_, ok := readNumber(value)
	return ok
}
