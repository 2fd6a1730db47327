package student

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// Fees is the feed of invoices, or of a figure for each term's months in arrears.
const Fees Feed = 3

const (
	feeMonths = firstOwnField + iota
	feeInvoice
	feeDueDate
	feeOutstanding
)

// The kinds of fact about fees, with the fields of Fact that each uses.
const (
	KindArrears Kind = 7 // Value: months
	KindInvoice Kind = 8 // no Term; Subject: the invoice; Value: due date as a DayNumber; Weight: outstanding
)

// MonthsInArrears is the covariate of fees.
const MonthsInArrears Covariate = 7

// MaxAmount is the most that an invoice may have outstanding, or in credit.
const MaxAmount = 1e15

const daysInMonth = 30

// noDueDate is the due date of a credit or a paid invoice that came without one. No real one is so early.
const noDueDate = -1e6

var (
	monthsField      = FieldSpec{Name: "months_in_arrears", Type: TypeNumber, Columns: "months_in_arrears"}
	outstandingField = FieldSpec{
		Name: "outstanding", Type: TypeNumber, IsAmount: true,
		Columns: "outstanding outstanding_amount balance item_balance balance_due amount_due",
	}
)

var feesFeed = feedSpec{
	name: "fees",

	fields: []FieldSpec{
		feeMonths:      monthsField,
		feeInvoice:     {Name: "invoice", Identifies: true, Columns: "invoice invoice_id invoice_no invoice_number item_nbr tran_number bill_no"},
		feeDueDate:     {Name: "due_date", Type: TypeDate, Columns: "due_date due_dt date_due due"},
		feeOutstanding: outstandingField,
	},
	needs: func(has func(Field) bool) []Field {
		if has(feeMonths) {
			return []Field{FieldTerm}
		}
		return []Field{feeInvoice, feeDueDate, feeOutstanding}
	},
	read: readFees,

	kinds: [maxKinds]*kindSpec{
		KindArrears: {write: writeArrears, covers: true},
		KindInvoice: {write: writeInvoice, covers: true, day: dueDay, earlyVersions: raisedAndPaid, repeats: Sum, combine: sumInvoice},
	},
	canMove: isOfEarlierTerm,

	covariates: [CovariateCount]*covariateSpec{
		MonthsInArrears: {
			name: "months_in_arrears", domain: Economic, byDefault: true,
			wording: Wording{
				Subject: "whether fees are overdue", Change: "one more month in arrears", Step: 1,
				Reason: overdue,
			},
		},
	},
	compute:    computeFees,
	visibility: feesVisibility,

	fileWords:   "fee invoice bill balance arrear",
	fitsColumns: func(has func(FieldSpec) bool) bool { return has(outstandingField) || has(monthsField) },
}

// FeeRules says when invoices are arrears. With the zero value, anything overdue is.
type FeeRules struct {
	Floor     float64 // an overdue balance under this is not arrears
	GraceDays int     // nor is an invoice that is overdue by no more than this
	// ApplyCredits sets negative balances against the oldest overdue invoices.
	ApplyCredits bool
}

// readFees reads an invoice, a term's figure, or both.
func readFees(r *RecordReader) {
	if (r.Has(feeDueDate) || r.Has(feeOutstanding)) && !r.Has(feeMonths) {
		r.Require(feeInvoice)
	}
	if r.Has(feeInvoice) {
		readInvoice(r)
	}
	if r.Has(feeMonths) || !r.Has(feeInvoice) {
		readArrears(r)
	}
}

func readInvoice(r *RecordReader) {
	fact := r.add(KindInvoice)
	fact.Subject = r.name(feeInvoice)
	if r.retracts() {
		return
	}
	due, hasDue := r.Day(feeDueDate, r.dates)
	fact.Value = due
	fact.Weight = r.Number(feeOutstanding, -MaxAmount, MaxAmount)
	switch {
	case hasDue:
	case fact.Weight <= 0:
		fact.Value = noDueDate
	case r.Require(feeDueDate):
		r.Fail(OutOfRange, feeDueDate, IsAPlaceholder)
	}
}

func writeInvoice(w fieldWriter, f Fact) {
	w.name(feeInvoice, f.Subject)
	if f.Value != noDueDate {
		w.day(feeDueDate, f.Value)
	}
	w.number(feeOutstanding, f.Weight)
}

func dueDay(invoice Fact) float64 { return invoice.Value }

func readArrears(r *RecordReader) {
	const maxMonths = 1200
	r.readTerm()
	fact := r.add(KindArrears)
	if !r.retracts() {
		fact.Value = r.Number(feeMonths, 0, maxMonths)
	}
}

func writeArrears(w fieldWriter, f Fact) { w.number(feeMonths, f.Value) }

// raisedAndPaid finds when an invoice was raised and first paid. Those two versions keep arrears right
// if a term's start is declared or moved later.
func raisedAndPaid(versions []Fact) (raised, paid int) {
	isPaid := func(v *Fact) bool { return !hasValue(v) || v.Weight <= 0 }
	return firstDated(versions, hasValue), firstDated(versions, isPaid)
}

func computeFees(h *History, row rowSpec, c *covariateValues) bool {
	c[MonthsInArrears] = h.monthsInArrears(row)
	return !math.IsNaN(c[MonthsInArrears])
}

// monthsInArrears is last term's figure if there is one, and otherwise comes from the invoices.
func (h *History) monthsInArrears(row rowSpec) float64 {
	if row.period > 0 {
		if figure := h.termOf(row.period-1).atEnd(KindArrears, row.known); figure != nil {
			return figure.Value
		}
	}
	// Invoices are read as of the row's moment in every view. An undated one is today's balance, which
	// would give the outcome away to a fit.
	return h.monthsOverdue(row.overdueOn, asOf{cutoff: row.time, datedOnly: row.view == AtStart})
}

// monthsOverdue is how long the student had been in arrears on a day: 0 if they were
// not, and NaN if they had no invoice. Arrears date from the invoice with which the overdue balance,
// added up from the oldest, reaches the floor.
func (h *History) monthsOverdue(day time.Time, known asOf) float64 {
	invoices := h.termless.of(KindInvoice)
	if len(invoices) == 0 {
		return math.NaN()
	}
	rules := h.rules.Fees
	today := DayNumber(day)
	overdue := make([]*Fact, 0, 16)
	balance := 0.0
	billed := false
	for invoice := range known.all(invoices) {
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
		balance += invoice.Weight
		if owed := roundAmount(balance); owed > 0 && owed >= rules.Floor {
			return (today - invoice.Value) / daysInMonth
		}
	}
	return 0
}

// feesVisibility counts last term's figure or else the invoices, which count as one fact.
func feesVisibility(h *History, period int) FeedVisibility {
	v := h.lastTermVisibility(period, KindArrears)
	invoices := h.termless.of(KindInvoice)
	if v.Facts > 0 || len(invoices) == 0 {
		return v
	}
	// Later invoices are rightly unknown. It is suspect if one was due and none was known.
	starts := h.rules.Calendar.Terms[h.periods[period].Term].Starts
	today := DayNumber(starts)
	for invoice := range latest.all(invoices) {
		if invoice.Value < today && invoice.Value != noDueDate {
			v.Facts = 1
		}
	}
	if dated := (asOf{cutoff: Newest, datedOnly: true}); !dated.any(invoices) {
		v.Undated = 1
	}
	if then := (asOf{cutoff: starts.UnixNano()}); !then.any(invoices) {
		v.Hidden = v.Facts
	}
	return v
}
