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
type NumericScale struct {
	Min, Max, Pass float64
	// LowIsBest is for scales such as Germany's, where Pass is the highest grade that passes.
	LowIsBest bool
	// Bands, highest first, turn numbers into letters. Without them a number is its own points.
	Bands []Band
}

// Band is the numbers from From up to the next band.
type Band struct {
	From float64
	Mark string // in Scale.Letters
}

// Passes reports whether a number is a pass.
func (n *NumericScale) Passes(x float64) bool { return x == n.Pass || (x > n.Pass) != n.LowIsBest }

// Retakes says which attempts at a repeated course count in cumulative_gpa.
type Retakes uint8

// The retake policies.
const (
	AllAttempts Retakes = iota
	LatestAttempt
	BestAttempt
)

// Scale reads marks. Facts keep a mark as it came, so a corrected scale reaches history.
type Scale struct {
	Letters map[string]Grade // by upper-case mark
	Numeric *NumericScale    // nil refuses numbers
	Retakes Retakes
	// Repeatable is the courses whose every attempt counts, whatever Retakes says. A * stands for any text.
	Repeatable []string `hash:"omitempty"`
	// ExactCourses says that a course in another letter case, or with other leading zeros, is no retake.
	ExactCourses bool `hash:"omitempty"`
	// BlankCredits, if set, is the weight of a grade that comes without credits. Otherwise that is 1.
	BlankCredits *float64 `hash:"omitempty"`
}

// Read looks a mark up. Its errors finish the sentence "grade ..." and never quote the mark.
func (s Scale) Read(mark string) (Grade, error) {
	mark = strings.TrimSpace(mark)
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
	for _, band := range s.Numeric.Bands {
		if points >= band.From {
			return s.Letters[band.Mark], nil
		}
	}
	return Grade{Points: points, Attempted: true, Passed: s.Numeric.Passes(points)}, nil
}

// NumbersArePoints reports whether the numeric scale, and not the letters, sets the range of points.
func (s Scale) NumbersArePoints() bool { return s.Numeric != nil && len(s.Numeric.Bands) == 0 }

// LowIsBest reports whether fewer points are the better grade.
func (s Scale) LowIsBest() bool { return s.NumbersArePoints() && s.Numeric.LowIsBest }

// Top is the most points that a grade can have. A model is tied to it, as its GPA slopes are per point.
func (s Scale) Top() float64 {
	if s.NumbersArePoints() {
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
