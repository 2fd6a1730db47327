package student

import "math"

// View chooses which version of each fact a row is built from.
type View uint8

// The views.
const (
	// Latest is for scoring: the latest version of each fact, with dated invoices read as of the term's start.
	Latest View = iota
	// AtStart is for fitting and evaluation: what was known when the term started.
	AtStart
)

// Row is one student at one moment.
type Row struct {
	Student string
	Period
	Index      int // term_index; 0 where unknown
	Outcome    Outcome
	Continuing bool            // there is an earlier row
	HasFeed    [FeedCount]bool // the feed says something about last term
	Group      string
	Covariates [CovariateCount]float64 // NaN where missing
	Attributes []Value                 // as in Rules.Attributes
}

// Row builds the row of Periods()[period]. Index and Outcome are left for whoever knows the whole
// college: see Period.
func (h *History) Row(id string, period int, view View) Row {
	row := Row{Student: id, Period: h.periods[period], Continuing: period > 0}
	start := h.rules.Calendar.TimeOf(row.Moment).UnixNano()
	known, invoicesKnown := now, moment{cutoff: start}
	if view == AtStart {
		// An undated invoice is today's balance, which gives the outcome away.
		known, invoicesKnown = moment{cutoff: start}, moment{cutoff: start, datedOnly: true}
	}
	h.describe(&row, known)

	c := &row.Covariates
	for i := range c {
		c[i] = math.NaN()
	}
	c[CumulativeGPA], c[TermsAway] = h.cumulativeGPA(row.at, known), 0
	if period > 0 {
		h.lastTerm(&row, period, known)
	}
	h.earlierTerms(&row, period, known)
	c[MonthsInArrears] = h.monthsInArrears(period, known, invoicesKnown)
	row.HasFeed[Enrolment], row.HasFeed[Fees] = true, !math.IsNaN(c[MonthsInArrears])
	return row
}

func (h *History) lastTerm(row *Row, period int, known moment) {
	c, last := &row.Covariates, &h.terms[h.periods[period-1].at]
	c[TermsAway] = float64(h.rules.Calendar.Steps(last.term, row.Term) - 1)
	c[AttendanceRate], row.HasFeed[Attendance] = h.attendance(last, known)

	var grades marks
	grades.add(h.names, known, last)
	c[GPA], row.HasFeed[Grades] = grades.gpa(), grades.count > 0
	if grades.attempts > 0 {
		c[Credits], c[PassRate], c[DFWCount] = tidy(grades.attempted), tidy(grades.passed/grades.attempted), float64(grades.dfw)
	}
	if period > 1 {
		var before marks
		before.add(h.names, known, &h.terms[h.periods[period-2].at])
		c[GPAChange] = tidy(c[GPA] - before.gpa())
		if before.attempts > 0 {
			c[CreditsChange] = tidy(c[Credits] - before.attempted)
		}
	}
	c[RecentAttendance] = h.recentAttendance(period, c[AttendanceRate], known)
}

// recentAttendance is the mean attendance of the latest rows that have one, given last term's. It
// looks at only a few, as a term can have hundreds of meetings.
func (h *History) recentAttendance(period int, last float64, known moment) float64 {
	const enough, farthest = 3, 6
	var sum, count float64
	for back, rate := 1, last; count < enough && back <= min(period, farthest); back++ {
		if back > 1 {
			rate, _ = h.attendance(&h.terms[h.periods[period-back].at], known)
		}
		if !math.IsNaN(rate) {
			sum, count = sum+rate, count+1
		}
	}
	return tidy(sum / count)
}

// earlierTerms fills in the covariates that sum up the student's whole time at the college.
func (h *History) earlierTerms(row *Row, period int, known moment) {
	c, calendar, first := &row.Covariates, h.rules.Calendar, h.periods[0].Term
	c[FirstTermMonth], c[TotalTermsAway] = float64(calendar.Terms[first].Starts.Month()), float64(calendar.Steps(first, row.Term)-period)
	credits, graded := 0.0, NoTerm
	for i := range row.at {
		for grade := range known.all(h.terms[i].of[KindGrade]) {
			credits, graded = credits+grade.Weight, h.terms[i].term
		}
	}
	if graded == NoTerm {
		return
	}
	c[EarlierCredits], c[TermsSinceGrade] = tidy(credits), float64(calendar.Steps(graded+1, row.Term))
	if period > 0 {
		c[MeanTermCredits] = tidy(credits / float64(period))
	}
}

// tidy drops rounding noise, so that the same grades in other courses give the same hazard and the
// tie goes by student id.
func tidy(x float64) float64 { return math.Round(x*1e13)/1e13 + 0 }
