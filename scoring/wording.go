package scoring

import (
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"termrisk/student"
)

const tieSentence = "This student ties with others at the threshold, and the flag went by student id."

// stageSentence claims nothing about the rest of the record, which may hold something private.
func stageSentence(row *student.Row) string {
	switch {
	case row.Continuing:
		return "The estimate rests on the record as a whole."
	case row.Index == 1:
		return "New this term, so there is no earlier term to go on."
	}
	return "New to these records, so there is no earlier term to go on."
}

// absenceSentence names every attribute, or the first covariate: a feed's others follow from it.
func (m *Model) absenceSentence(absent []*Input) string {
	if first := absent[0]; first.covariate < student.CovariateCount {
		return "There is no record of " + first.covariate.Wording().Subject + "."
	}
	var names []string
	for _, in := range absent {
		names = append(names, m.rules.DisplayName(in.Name))
	}
	list := names[len(names)-1]
	if len(names) > 1 {
		list = strings.Join(names[:len(names)-1], ", ") + " or " + list
	}
	return "There is no record of " + list + "."
}

// sentence words a value on the bad side. It is empty where rounding leaves nothing to say.
func (m *Model) sentence(in *Input, value student.Value, usual float64) string {
	if in.covariate < student.CovariateCount {
		return in.covariate.Wording().Reason(value.Number, usual)
	}
	return attributeSentence(m.rules.Attributes[in.attribute], in.Leaning, value, usual)
}

// attributeSentence speaks of an association, never of a cause.
func attributeSentence(a student.Attribute, leaning *Leaning, value student.Value, usual float64) string {
	likeOthers := "; such students leave more often."
	if leaning == nil { // an older model file does not know that
		leaning, likeOthers = &Leaning{}, "."
	}
	switch {
	case a.Type == student.Category:
		return capitalised(a.DisplayName()) + " is " + value.Text + likeOthers
	case a.Type == student.Boolean && value.Number == 0:
		return "Marked no for " + a.DisplayName() + likeOthers
	case a.Type == student.Boolean:
		return "Marked yes for " + a.DisplayName() + likeOthers
	}
	own, average := student.Rounded(value.Number), student.Rounded(usual)
	switch {
	case leaning.Signed || value.Number < 0 || usual < 0: // such a number means nothing to a listener
		return standing(value.Number-usual, leaning.Spread) + " on " + a.DisplayName() + "."
	case own == average:
		return ""
	}
	return capitalised(a.DisplayName()) + " is " + own + "; the average is " + average + "."
}

// standing words a difference from the average. A spread of 0 is unknown.
func standing(difference, spread float64) string {
	side := "above"
	if difference < 0 {
		side = "below"
	}
	if spread > 0 && math.Abs(difference) >= spread {
		return "Well " + side + " most students"
	}
	return capitalised(side) + " average"
}

func capitalised(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToTitle(first)) + text[size:]
}
