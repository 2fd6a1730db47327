package scoring

import (
	"math"
	"strconv"
	"strings"
	"time"

	"termrisk/student"
)

const (
	association    = "; students like this have left more often."
	socialSentence = "Students in similar social circumstances have left more often."
	tieSentence    = "This student ties with others at the threshold, and the flag went by student id."
)

func (in *Input) subject() string {
	if in.covariate < student.CovariateCount {
		return in.covariate.Wording().Subject
	}
	return strings.ReplaceAll(in.Name, "_", " ")
}

// sentence words one reason as an association, never as a cause.
func (in *Input) sentence(value student.Value, average []float64) string {
	subject := in.subject()
	switch {
	case value.Missing():
		return "There is no record of " + subject + association
	case in.covariate == student.FirstTermMonth:
		return "The record gives " + subject + " as " + time.Month(value.Number).String() + association
	case in.Type == student.Category:
		return "The record gives " + subject + " as " + value.Text + association
	case in.Type == student.Boolean && value.Number == 0:
		return "The record gives " + subject + " as no" + association
	case in.Type == student.Boolean:
		return "The record gives " + subject + " as yes" + association
	case len(in.Means) == 0:
		return "The record gives " + subject + " as " + in.format(value.Number) + association
	}
	return "The record gives " + subject + " as " + in.format(value.Number) + ", against an average of " + in.format(average[in.from]) + association
}

func (in *Input) format(x float64) string {
	if in.covariate < student.CovariateCount && in.covariate.Wording().Percent {
		return strconv.Itoa(int(math.Round(100*x))) + "%"
	}
	return strconv.FormatFloat(math.Round(100*x)/100+0, 'f', -1, 64)
}
