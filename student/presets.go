package student

import (
	"math"
	"slices"
)

// PresetNames lists the grade scales that are built in.
var PresetNames = []string{"us", "india", "uk", "germany"}

// Preset returns a built-in grade scale, which the caller may change.
func Preset(name string) (Scale, bool) {
	switch name {
	case "us":
		return Scale{Letters: USLetters()}, true
	case "india": // the University Grants Commission's ten points, on which P is the lowest pass
		letters := withPoints(map[string]float64{"O": 10, "A+": 9, "A": 8, "B+": 7, "B": 6, "C": 5, "P": 4, "F": 0, "AB": 0}, "P")
		return Scale{Letters: letters, Numeric: &NumericScale{Min: 0, Max: 10, Pass: 4}}, true
	case "uk":
		return Scale{Letters: withPoints(nil), Numeric: &NumericScale{Min: 0, Max: 100, Pass: 40}}, true
	case "germany":
		letters := withPoints(nil)
		letters["BE"], letters["NB"] = letters["P"], letters["NP"] // bestanden, nicht bestanden
		return Scale{Letters: letters, Numeric: &NumericScale{Min: 1, Max: 5, Pass: 4, LowIsBest: true}}, true
	}
	return Scale{}, false
}

// USLetters is the default letter table.
func USLetters() map[string]Grade {
	return withPoints(map[string]float64{
		"A+": 4, "A": 4, "A-": 3.7, "B+": 3.3, "B": 3, "B-": 2.7, "C+": 2.3, "C": 2, "C-": 1.7, "D+": 1.3, "D": 1, "D-": 0.7, "F": 0,
	}, "D+", "D", "D-")
}

// withPoints adds marks with points to the usual marks without.
func withPoints(points map[string]float64, low ...string) map[string]Grade {
	none := math.NaN()
	passed := Grade{Points: none, Attempted: true, Passed: true}
	notPassed := Grade{Points: none, Attempted: true}
	letters := map[string]Grade{
		"P": passed, "S": passed, "W": notPassed, "U": notPassed, "NP": notPassed, "I": {Points: none}, "AU": {Points: none},
	}
	for mark, x := range points {
		letters[mark] = Grade{Points: x, Attempted: true, Passed: x > 0, Low: slices.Contains(low, mark)}
	}
	return letters
}
