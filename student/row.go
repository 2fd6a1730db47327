package student

import (
	"math"
	"time"
)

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

// rowSpec says which row a feed is to compute its covariates for.
type rowSpec struct {
	period int   // in History.periods
	time   int64 // of the row's moment, in Unix nanoseconds
	// overdueOn is the day that invoices are aged to.
	overdueOn time.Time
	view      View
	known     asOf // the versions that the view may use
}

var missingCovariates = func() (values covariateValues) {
	for i := range values {
		values[i] = math.NaN()
	}
	return values
}()

// Row builds the row of Periods()[period]. Index and Outcome are left for whoever knows the whole
// college: see Period.
func (h *History) Row(id string, period int, view View) Row {
	return h.row(id, period, view, h.rules.Calendar.Terms[h.periods[period].Term].Starts)
}

// EarlyRow is the Latest row for a look ahead. If its term has not started, invoices are aged to today
// and not to the start: nobody is in arrears with what they still have time to pay.
func (h *History) EarlyRow(id string, period int, now time.Time) Row {
	calendar := h.rules.Calendar
	if now.Before(calendar.Terms[h.periods[period].Term].Starts) {
		return h.row(id, period, Latest, now.In(calendar.Zone))
	}
	return h.Row(id, period, Latest)
}

func (h *History) row(id string, period int, view View, overdueOn time.Time) Row {
	row := Row{Student: id, Period: h.periods[period], Continuing: period > 0}
	spec := rowSpec{period: period, time: h.rules.Calendar.TimeOf(row.Moment).UnixNano(), overdueOn: overdueOn, view: view, known: latest}
	if view == AtStart {
		spec.known = asOf{cutoff: spec.time}
	}
	h.describe(&row, spec)

	h.covariates = missingCovariates
	for feed, declared := range feeds {
		if declared.compute != nil {
			row.HasFeed[feed] = declared.compute(h, spec, &h.covariates)
		}
	}
	row.Covariates = h.covariates
	return row
}

// tidy drops rounding noise, so that the same grades in other courses give the same hazard and the
// tie goes by student id.
func tidy(x float64) float64 { return math.Round(x*1e13)/1e13 + 0 }
