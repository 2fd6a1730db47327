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
	return strings.Replace(sprintf("%.*f", digits, math.Round(x*scale)/scale+0), "-", "−", 1)
}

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

// sanitise replaces the characters that could break a plot's XML or turn the text around them backwards.
func sanitise(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Noncharacter_Code_Point) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// displayName turns an input's name into words.
func displayName(name string) string {
	name, level, isLevel := strings.Cut(name, "=")
	words := strings.Split(name, "_")
	for i, word := range words {
		if word == "gpa" || word == "dfw" {
			words[i] = strings.ToUpper(word)
		}
	}
	name = strings.Join(words, " ")
	if isLevel {
		return name + ": " + level
	}
	return name
}

var yardstickNames = map[string]string{
	evaluation.Random:            "Random choice",
	evaluation.LowestGPA:         "Lowest GPA first",
	evaluation.FirstTermSnapshot: "First-term snapshot",
	evaluation.RefreshedSnapshot: "Refreshed snapshot",
	evaluation.Oracle:            "The simulation's truth",
}

func nameOf(card evaluation.Scorecard) string { return cmp.Or(yardstickNames[card.Name], "This model") }

func hiddenNote(hidden int) string {
	if hidden == 0 {
		return ""
	}
	return sprintf("Hidden for having fewer than %d students: %s.", evaluation.SmallestGroup, plural(hidden, "group"))
}
