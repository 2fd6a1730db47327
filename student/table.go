package student

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Career is one student's rows, before the college as a whole is known.
type Career struct {
	Rows       []Row
	Visibility []Visibility // of each row
	revisions  []revision
}

// Career builds all the student's rows.
func (h *History) Career(id string, view View) Career {
	c := Career{Rows: h.firstRows(id, len(h.periods), view), Visibility: make([]Visibility, len(h.periods))}
	for period := range h.periods {
		c.Visibility[period] = h.Visibility(period)
	}
	if view == AtStart {
		c.revisions = h.revisions(id, c.Rows)
	}
	return c
}

func (h *History) firstRows(id string, count int, view View) []Row {
	rows := make([]Row, count)
	for period := range rows {
		rows[period] = h.Row(id, period, view)
	}
	return rows
}

// Table is a college's person-periods, by student and then by term.
type Table struct {
	Rules      *Rules
	Rows       []Row
	Visibility []Visibility // of each row
	Settlement

	revisions []revision // by student
	// firstBeforeExpiry is as for FirstTerm, and droppedBefore is the term that DropBefore was given.
	firstBeforeExpiry, droppedBefore int
}

// NewTable settles the terms as of today, and gives each row its term_index and outcome.
func NewTable(rules *Rules, careers []Career, today time.Time) *Table {
	return NewTableAfterExpiry(rules, careers, today, NoTerm)
}

// NewTableAfterExpiry is NewTable for the students whom retention has left, given the data's first term before it.
func NewTableAfterExpiry(rules *Rules, careers []Career, today time.Time, firstTerm int) *Table {
	t := &Table{Rules: rules, firstBeforeExpiry: firstTerm}
	for _, c := range careers {
		t.revisions = append(t.revisions, c.revisions...)
	}
	slices.SortStableFunc(t.revisions, func(a, b revision) int { return strings.Compare(a.student, b.student) })
	careers = slices.DeleteFunc(careers, func(c Career) bool { return len(c.Rows) == 0 })
	slices.SortFunc(careers, func(a, b Career) int { return strings.Compare(a.Rows[0].Student, b.Rows[0].Student) })
	size := 0
	for _, c := range careers {
		size += len(c.Rows)
	}
	t.Rows, t.Visibility = make([]Row, 0, size), make([]Visibility, 0, size)
	for _, c := range careers {
		t.Rows = append(t.Rows, c.Rows...)
		t.Visibility = append(t.Visibility, c.Visibility...)
	}
	t.Settlement = t.count(t.Select(func(*Row) bool { return true })).Settle(today)
	for i := range t.Rows {
		row := &t.Rows[i]
		row.Index, row.Outcome = t.complete(&row.Period)
	}
	return t
}

func (t *Table) count(rows []*Row) *TermCounts {
	counts := NewTermCounts(t.Rules.Calendar)
	counts.firstBeforeExpiry = t.firstBeforeExpiry
	for _, row := range rows {
		counts.Add(&row.Period)
	}
	return counts
}

// DropBefore takes out the rows of the terms before one, and counts them.
func (t *Table) DropBefore(term int) (dropped int) {
	kept := 0
	for i := range t.Rows {
		if t.Rows[i].Term >= term {
			t.Rows[kept] = t.Rows[i]
			t.Visibility[kept] = t.Visibility[i]
			kept++
		}
	}
	dropped = len(t.Rows) - kept
	if dropped > 0 {
		t.firstBeforeExpiry = t.FirstTerm
	}
	t.droppedBefore = term
	t.Rows, t.Visibility = t.Rows[:kept], t.Visibility[:kept]
	return dropped
}

// Select returns the rows that keep accepts, in table order.
func (t *Table) Select(keep func(*Row) bool) []*Row {
	var rows []*Row
	for i := range t.Rows {
		if keep(&t.Rows[i]) {
			rows = append(rows, &t.Rows[i])
		}
	}
	return rows
}

// Uncensored returns the rows with a known outcome, up to and with a term.
func (t *Table) Uncensored(through int) []*Row {
	return t.Select(func(row *Row) bool { return row.Outcome != Censored && row.Term <= through })
}

// CheckDates fails if dates hide most of a feed that the covariates use, or far more of it for
// leavers than for the others, in the uncensored rows up to and with a term.
func (t *Table) CheckDates(through int) error {
	var problems []error
	for _, feed := range FeedsWithCovariates() {
		if slices.ContainsFunc(t.Rules.Covariates, func(c Covariate) bool { return c.Feed() == feed }) {
			problems = append(problems, t.checkDates(feed, through))
		}
	}
	return errors.Join(problems...)
}

func (t *Table) checkDates(feed Feed, through int) error {
	const farMore, enoughLeavers = 0.20, 10
	var stayers, leavers struct{ rows, facts, hidden float64 }
	for i := range t.Rows {
		row := &t.Rows[i]
		seen := t.Visibility[i][feed]
		side := &stayers
		if row.Outcome == Censored || row.Term > through || seen.Facts == 0 {
			continue
		}
		if row.Outcome.Departed() {
			side = &leavers
		}
		side.rows++
		side.facts += float64(seen.Facts)
		side.hidden += float64(seen.Hidden)
	}
	const advice = "If time holds export dates, remove it or give the dates on which the facts were recorded"
	if share := (stayers.hidden + leavers.hidden) / (stayers.facts + leavers.facts); share > 0.5 {
		return fmt.Errorf("dates hide %.0f%% of the %s feed: its records are dated after the start of the term that they would predict. %s",
			100*share, feed, advice)
	}
	if a, b := leavers.hidden/leavers.facts, stayers.hidden/stayers.facts; leavers.rows >= enoughLeavers && a > b+farMore {
		return fmt.Errorf("dates hide %.0f%% of the %s feed for leavers and %.0f%% for stayers, so a missing record would give the outcome away. %s",
			100*a, feed, 100*b, advice)
	}
	return nil
}

// UndatedInvoices counts the rows whose arrears are missing only because their invoices have no time.
func (t *Table) UndatedInvoices() (rows int) {
	for i := range t.Visibility {
		rows += int(t.Visibility[i][Fees].Undated)
	}
	return rows
}
