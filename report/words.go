package report

import (
	"cmp"
	"math"
	"strings"
	"unicode"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"termrisk/evaluation"
)

const undefined = "–"

// sprintf is Sprintf with thousands separators.
func sprintf(format string, args ...any) string {
	return message.NewPrinter(language.English).Sprintf(format, args...)
}

func decimal(x float64, digits int) string {
	if math.IsNaN(x) {
		return undefined
	}
	scale := math.Pow10(digits)
	return minusSign(sprintf("%.*f", digits, math.Round(x*scale)/scale+0))
}

func minusSign(number string) string { return strings.Replace(number, "-", "−", 1) }

// headCount is an average number of students, as whole ones.
func headCount(students float64) string { return plural(int(math.Round(students)), "student") }

func capital(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

func quoted(name string) string { return "“" + name + "”" }

// percent has a decimal only where a whole percent would be coarse.
func percent(share float64) string {
	if math.IsNaN(share) || share > 0 && share < 0.0995 {
		return finePercent(share)
	}
	return decimal(100*share, 0) + "%"
}

func finePercent(share float64) string {
	if math.IsNaN(share) {
		return undefined
	}
	return decimal(100*share, 1) + "%"
}

func points(difference float64) string {
	if difference >= 0.005 {
		return "+" + decimal(100*difference, 0)
	}
	return decimal(100*difference, 0)
}

func perHundred(x float64) string { return decimal(100*x, 0) }

func twoPlaces(x float64) string { return decimal(x, 2) }

func threePlaces(x float64) string { return decimal(x, 3) }

func withInterval(e evaluation.Estimate, format func(float64) string) string {
	if math.IsNaN(e.Low) {
		return format(e.Value)
	}
	return sprintf("%s (%s to %s)", format(e.Value), format(e.Low), format(e.High))
}

// plural writes "1 term" or "2 terms".
func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return sprintf("%d %ss", n, noun)
}

// sanitise replaces the characters that cannot be shown, or could turn the text around them backwards.
func sanitise(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Noncharacter_Code_Point) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// label is what the college calls an input.
func (e *evidence) label(input string) string { return e.table.Rules.DisplayName(input) }

// yardstickNames are for the start of a line, and for the middle of a sentence.
var yardstickNames = map[string]struct{ heading, phrase string }{
	evaluation.Random:            {"Random choice", "random choice"},
	evaluation.LowestGPA:         {"Lowest GPA first", "taking the lowest grades first"},
	evaluation.FirstTermSnapshot: {"First-term snapshot", "the first-term snapshot"},
	evaluation.RefreshedSnapshot: {"Refreshed snapshot", "the refreshed snapshot"},
	evaluation.Oracle:            {"The simulation's truth", "the simulation's truth"},
}

func nameOf(card evaluation.Scorecard) string {
	return cmp.Or(yardstickNames[card.Name].heading, "This model")
}

func inSentence(yardstick *evaluation.Scorecard) string { return yardstickNames[yardstick.Name].phrase }
