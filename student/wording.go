package student

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Wording says how a covariate is spoken of.
type Wording struct {
	// Subject finishes "There is no record of ...".
	Subject string
	// Percent shows a share as a percentage.
	Percent bool
	// Change words a Step in the direction that usually adds risk, for a coefficient's sentence.
	Change string
	Step   float64
	// Reason is nil for a covariate that has no bad side.
	Reason Sentence
}

// Sentence words a value that is on the bad side of the usual one. It is empty if there is nothing to say.
type Sentence func(own, usual float64) string

// compared gives both values, unless rounding makes them the same.
func compared(format string, write func(float64) string) Sentence {
	words := strings.Split(format, "%s") // a boundary words every flag, and fmt is slow
	return func(own, usual float64) string {
		ownText, usualText := write(own), write(usual)
		if ownText == usualText {
			return ""
		}
		return words[0] + ownText + words[1] + usualText + words[2]
	}
}

// counted is for something of which any amount is worth a mention.
func counted(format, unit string) Sentence {
	return func(own, _ float64) string { return fmt.Sprintf(format, amount(own, unit)) }
}

// fell is for a change. A rise is never a reason, though others rose more.
func fell(format, unit string) Sentence {
	const leastFall = 0.1
	return func(own, _ float64) string {
		if own > -leastFall {
			return ""
		}
		return fmt.Sprintf(format, amount(math.Round(-10*own)/10, unit))
	}
}

func overdue(months, _ float64) string {
	if months < 1 {
		return "Fees are overdue by less than a month."
	}
	return "Fees are " + amount(math.Round(months), "month") + " overdue."
}

func asPercent(share float64) string { return strconv.Itoa(int(math.Round(100*share))) + "%" }

func asCredits(credits float64) string { return amount(credits, "credit") }

// asGPA keeps the zero of "2.0".
func asGPA(points float64) string {
	if points < 0 || points >= 10 {
		return Rounded(points)
	}
	tenths := int(math.Round(10 * points))
	return strconv.Itoa(tenths/10) + "." + strconv.Itoa(tenths%10)
}

func amount(x float64, unit string) string {
	number := Rounded(x)
	if number == "1" {
		return "1 " + unit
	}
	return number + " " + unit + "s"
}

// Rounded writes a number with no more decimals than someone would say: 0.25, 2.7 or 614.
func Rounded(x float64) string {
	scale := 100.0
	if size := math.Abs(x); size >= 10 {
		scale = 1
	} else if size >= 1 {
		scale = 10
	}
	return strconv.FormatFloat(math.Round(scale*x)/scale+0, 'f', -1, 64)
}
