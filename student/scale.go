package student

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Grade is what one mark means.
type Grade struct {
	Points    float64 // NaN if the mark is outside the GPA
	Attempted bool
	Passed    bool
	Low       bool // a pass that still counts in dfw_count, such as a D
}

// NumericScale is the range of grades given as numbers.
type NumericScale struct{ Min, Max, Pass float64 }

// Scale reads marks. Facts keep a mark as it came, so a corrected scale reaches history.
type Scale struct {
	Letters map[string]Grade // by upper-case mark
	Numeric *NumericScale    // nil refuses numbers
}

// USLetters is the default letter table.
func USLetters() map[string]Grade {
	none := math.NaN()
	letters := map[string]Grade{
		"F": {Attempted: true},
		"P": {Points: none, Attempted: true, Passed: true}, "S": {Points: none, Attempted: true, Passed: true},
		"W": {Points: none, Attempted: true}, "U": {Points: none, Attempted: true}, "NP": {Points: none, Attempted: true},
		"I": {Points: none}, "AU": {Points: none},
	}
	for mark, points := range map[string]float64{
		"A+": 4, "A": 4, "A-": 3.7, "B+": 3.3, "B": 3, "B-": 2.7, "C+": 2.3, "C": 2, "C-": 1.7, "D+": 1.3, "D": 1, "D-": 0.7,
	} {
		letters[mark] = Grade{Points: points, Attempted: true, Passed: true, Low: mark[0] == 'D'}
	}
	return letters
}

// Read looks a mark up. Its errors finish the sentence "grade ..." and never quote the mark.
func (s Scale) Read(mark string) (Grade, error) {
	if grade, ok := s.Letters[strings.ToUpper(mark)]; ok {
		return grade, nil
	}
	points, ok := ParseNumber(mark)
	switch {
	case !ok:
		return Grade{}, errors.New("is unknown: it is not in the table under grades.letters")
	case s.Numeric == nil:
		return Grade{}, errors.New("is a number, and no scale is declared: set grades.numeric to {min, max, pass}")
	case points < s.Numeric.Min || points > s.Numeric.Max:
		return Grade{}, fmt.Errorf("is out of range: grades.numeric runs from %g to %g", s.Numeric.Min, s.Numeric.Max)
	}
	return Grade{Points: points, Attempted: true, Passed: points >= s.Numeric.Pass}, nil
}

// Top is the most points that a grade can have. A model is tied to it, as its GPA slopes are per point.
func (s Scale) Top() float64 {
	if s.Numeric != nil {
		return s.Numeric.Max
	}
	top := 0.0
	for _, grade := range s.Letters {
		if grade.Points > top {
			top = grade.Points
		}
	}
	return top
}

// maxNumber is far above any real value, and low enough that sums of squares stay finite.
const maxNumber = 1e15

// ParseNumber reads a decimal number of a sane size.
func ParseNumber(text string) (float64, bool) {
	x, err := strconv.ParseFloat(text, 64)
	return x, err == nil && math.Abs(x) <= maxNumber && !strings.ContainsAny(text, "xX_")
}

// ParseBoolean reads the usual spellings of yes and no.
func ParseBoolean(text string) (value, ok bool) {
	switch strings.ToLower(text) {
	case "true", "1", "yes", "y", "t":
		return true, true
	case "false", "0", "no", "n", "f":
		return false, true
	}
	return false, false
}
