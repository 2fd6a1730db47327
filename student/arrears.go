package student

import "math"

const daysInMonth = 30

// monthsInArrears is last term's figure if there is one, and otherwise comes from the invoices.
func (h *History) monthsInArrears(period int, known, invoicesKnown moment) float64 {
	if period > 0 {
		if figure := known.one(h.terms[h.periods[period-1].at].of[KindArrears]); figure != nil {
			return figure.Value
		}
	}
	return h.monthsOverdue(h.periods[period].Term, invoicesKnown)
}

// monthsOverdue is how long the oldest outstanding invoice was overdue at the term's start: 0 if
// none was, and NaN if the student had no invoice.
func (h *History) monthsOverdue(term int, known moment) float64 {
	if len(h.invoices) == 0 {
		return math.NaN()
	}
	today := DayNumber(h.rules.Calendar.Terms[term].Starts)
	days, billed := 0.0, false
	for invoice := range known.all(h.invoices) {
		billed = true
		if invoice.Weight > 0 {
			days = max(days, today-invoice.Value)
		}
	}
	if !billed {
		return math.NaN()
	}
	return days / daysInMonth
}
