package scoring

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"termrisk/student"
)

// Loads collects how much the feeds hold for each student who was there last term. Coverage cannot
// show that everyone has only a part of their records, and this can.
type Loads struct {
	credits    []float64 // last term's
	attendance []float64
	// earlierCredits has the credits of the term before last, and of the one before that.
	earlierCredits [2][]float64
}

// Add takes in one row.
func (l *Loads) Add(row *student.Row) {
	c := &row.Covariates
	if !row.Continuing || c[student.TermsAway] > 0 {
		return
	}
	l.credits = appendKnown(l.credits, c[student.Credits])
	l.attendance = appendKnown(l.attendance, c[student.AttendanceRate])

	before := c[student.Credits] - c[student.CreditsChange]
	l.earlierCredits[0] = appendKnown(l.earlierCredits[0], before)
	// A row tells of the third term back only if there was no fourth.
	if terms := c[student.EarlierCredits] / c[student.MeanTermCredits]; math.Round(terms) == 3 {
		l.earlierCredits[1] = appendKnown(l.earlierCredits[1], c[student.EarlierCredits]-c[student.Credits]-before)
	}
}

func appendKnown(values []float64, x float64) []float64 {
	if math.IsNaN(x) {
		return values
	}
	return append(values, x)
}

// Merge adds other students to these.
func (l *Loads) Merge(other *Loads) {
	l.credits = append(l.credits, other.credits...)
	l.attendance = append(l.attendance, other.attendance...)
	for back := range l.earlierCredits {
		l.earlierCredits[back] = append(l.earlierCredits[back], other.earlierCredits[back]...)
	}
}

// attendedAll counts the students with an attendance of 100%.
func (l *Loads) attendedAll() (students int) {
	for _, rate := range l.attendance {
		if rate == 1 {
			students++
		}
	}
	return students
}

// gauge is one way to measure how much a feed holds for a student.
type gauge struct {
	name string // its key in a model file
	feed student.Feed
	// read gives NaN where the students are too few to tell.
	read func(*Loads) float64
	// least is the share of the season's usual reading below which records seem to be missing.
	least float64
	// wording takes a reading.
	wording string
}

var creditsGauge = gauge{
	name: "credits", feed: student.Grades, least: 0.7, wording: "%.1f credits",
	read: func(l *Loads) float64 { return meanOfEnough(l.credits) },
}

// attendanceGauges has a gauge for each kind of feed that leaves meetings out. There the schedule is
// fixed, and missing records move the rate itself.
var attendanceGauges = map[student.Recorded]gauge{
	student.PresencesOnly: {
		name: "presences", feed: student.Attendance, least: 0.7, wording: "presences at %.0f%% of the meetings",
		read: func(l *Loads) float64 { return 100 * meanOfEnough(l.attendance) },
	},
	student.AbsencesOnly: { // which differ more from year to year
		name: "absences", feed: student.Attendance, least: 0.5, wording: "absences from %.1f%% of the meetings",
		read: func(l *Loads) float64 { return 100 * (1 - meanOfEnough(l.attendance)) },
	},
}

var meetingsGauge = gauge{
	name: "meetings", feed: student.Attendance, least: 0.7, wording: "about %.0f meetings",
	read: func(l *Loads) float64 { return fullTimetable(l.attendance) },
}

func gaugesOf(rules *student.Rules) []gauge {
	if rules.Attendance.Partial() {
		return []gauge{creditsGauge, attendanceGauges[rules.Attendance.Records]}
	}
	return []gauge{creditsGauge, meetingsGauge}
}

// meanOfEnough is rounded, so that the order of the students does not show in it.
func meanOfEnough(values []float64) float64 {
	if len(values) < enoughStudents {
		return math.NaN()
	}
	return math.Round(1e4*stat.Mean(values, nil)) / 1e4
}

// fullTimetable estimates the meetings of a student with a full timetable. A row keeps only the rate,
// but that is a fraction: 13/14 takes 14 meetings or a multiple. Enough fractions are in their lowest
// terms that the top tenth of the denominators reaches the real count.
func fullTimetable(rates []float64) float64 {
	const enoughFractions = 30
	var denominators []float64
	for _, rate := range rates {
		if rate < 1 { // 100% fits any count
			denominators = append(denominators, denominator(rate))
		}
	}
	if len(denominators) < enoughFractions {
		return math.NaN()
	}
	slices.Sort(denominators)
	return denominators[len(denominators)*9/10]
}

// denominator finds that of the simplest fraction that equals a rate, by its continued fraction.
func denominator(rate float64) float64 {
	const tolerance = 1e-7
	previous, q := 0.0, 1.0
	rest := rate
	for q < student.MaxScheduled && math.Abs(rate*q-math.Round(rate*q)) > tolerance {
		whole, fraction := math.Modf(1 / rest)
		previous, q = q, whole*q+previous
		rest = fraction
	}
	return min(q, student.MaxScheduled)
}
