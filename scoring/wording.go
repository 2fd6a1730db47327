package scoring

import (
	"math"
	"strconv"
	"strings"
	"time"

	"termrisk/student"
)

// wordings says how each covariate is spoken of.
var wordings = [student.CovariateCount]struct {
	subject string // "There is no record of ..."
	percent bool
	// A step in the direction that usually adds risk, for a coefficient's sentence.
	change string
	step   float64
}{
	student.AttendanceRate:  {"last term's attendance", true, "ten points less attendance", -0.1},
	student.GPA:             {"last term's GPA", false, "one point less GPA", -1},
	student.GPAChange:       {"the change in GPA", false, "a GPA that fell by one point", -1},
	student.CumulativeGPA:   {"the cumulative GPA", false, "one point less cumulative GPA", -1},
	student.Credits:         {"last term's credit load", false, "one credit fewer", -1},
	student.PassRate:        {"the share of credits passed last term", true, "ten points less of credits passed", -0.1},
	student.DFWCount:        {"the number of low, failed or withdrawn grades last term", false, "one more low, failed or withdrawn grade", 1},
	student.MonthsInArrears: {"the number of months in fee arrears", false, "one more month in arrears", 1},
	student.TermsAway:       {"the number of terms away", false, "one more term away", 1},

	student.EarlierCredits:   {"the number of credits taken so far", false, "ten credits fewer so far", -10},
	student.MeanTermCredits:  {"the usual credit load", false, "a usual load of one credit fewer", -1},
	student.CreditsChange:    {"the change in credit load", false, "a load that fell by one credit", -1},
	student.TermsSinceGrade:  {"the number of terms since the latest grade", false, "one more term since the latest grade", 1},
	student.RecentAttendance: {"attendance over recent terms", true, "ten points less recent attendance", -0.1},
	student.TotalTermsAway:   {"the number of terms ever spent away", false, "one more term ever spent away", 1},
	student.FirstTermMonth:   {"the month of the first term", false, "a first term one month later in the year", 1},
}

const (
	association    = "; students like this have left more often."
	socialSentence = "Students in similar social circumstances have left more often."
	tieSentence    = "This student ties with others at the threshold, and the flag went by student id."
)

func (in *Input) subject() string {
	if in.covariate < student.CovariateCount {
		return wordings[in.covariate].subject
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
		return "The record gives " + subject + " as " + in.spell(value.Number) + association
	}
	return "The record gives " + subject + " as " + in.spell(value.Number) + ", against an average of " + in.spell(average[in.from]) + association
}

func (in *Input) spell(x float64) string {
	if in.covariate < student.CovariateCount && wordings[in.covariate].percent {
		return strconv.Itoa(int(math.Round(100*x))) + "%"
	}
	return strconv.FormatFloat(math.Round(100*x)/100+0, 'f', -1, 64)
}
