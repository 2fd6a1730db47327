package student

import (
	"cmp"
	"math"
	"slices"
)

const daysInMonth = 30

// FeeRules says when invoices are arrears. With the zero value, anything overdue is.
type FeeRules struct {
	Floor     float64 // an overdue balance under this is not arrears
	GraceDays int     // nor is an invoice that is overdue by no more than this
	// ApplyCredits sets negative balances against the oldest overdue invoices.
	ApplyCredits bool
}

// monthsInArrears is last term's figure if there is one, and otherwise comes from the invoices.
func (h *History) monthsInArrears(period int, known, invoicesKnown moment) float64 {
	if period > 0 {
		if figure := known.one(h.terms[h.periods[period-1].at].of[KindArrears]); figure != nil {
			return figure.Value
		}
	}
	return h.monthsOverdue(h.periods[period].Term, invoicesKnown)
}

// monthsOverdue is how long the student had been in arrears at the term's start: 0 if they were
// not, and NaN if they had no invoice. Arrears date from the invoice with which the overdue balance,
// added up from the oldest, reaches the floor.
func (h *History) monthsOverdue(term int, known moment) float64 {
	if len(h.invoices) == 0 {
		return math.NaN()
	}
	rules, today := h.rules.Fees, DayNumber(h.rules.Calendar.Terms[term].Starts)
	overdue, balance, billed := make([]*Fact, 0, 16), 0.0, false
	for invoice := range known.all(h.invoices) {
		billed = true
		if invoice.Weight > 0 && today-invoice.Value > float64(rules.GraceDays) {
			overdue = append(overdue, invoice)
		} else if invoice.Weight < 0 && rules.ApplyCredits {
			balance += invoice.Weight
		}
	}
	if !billed {
		return math.NaN()
	}
	slices.SortStableFunc(overdue, func(a, b *Fact) int { return cmp.Compare(a.Value, b.Value) })
	for _, invoice := range overdue {
		const perUnit = 1e6 // so that 0.10 and 0.20 cancel a credit of 0.30
		balance += invoice.Weight
		if owed := math.Round(balance*perUnit) / perUnit; owed > 0 && owed >= rules.Floor {
			return (today - invoice.Value) / daysInMonth
		}
	}
	return 0
}
