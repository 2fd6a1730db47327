package student

import (
	"bytes"
	"time"
)

// LongAgo dates a version that must lose to every other, and be known at every term's start. An
// export writes it, so it is no placeholder.
var LongAgo = time.Date(FirstYear, 1, 2, 0, 0, 0, 0, time.UTC)

// IsAPlaceholder is said of a date that a database wrote for want of one.
const IsAPlaceholder = `is a placeholder for no date, or lies decades outside the terms; correct it, or have a source's values turn it into a date or ""`

// LikelyDates is the span in which a college's records can be dated. Outside it lie the stand-ins
// that databases write for no date, such as 1900-01-01, 1970-01-01, 2099-12-31 and 9999-12-31.
type LikelyDates struct{ From, To int64 } // Unix seconds

// LikelyDates leaves room for a debt that is far older than the calendar, and for a long payment plan.
func (c *Calendar) LikelyDates() LikelyDates {
	const yearsBefore, yearsAfter = 40, 30
	first, last := c.Terms[0].Starts, c.Terms[len(c.Terms)-1].Starts
	afterEpoch := time.Date(1971, 1, 1, 0, 0, 0, 0, time.UTC)
	from := max(first.AddDate(-yearsBefore, 0, 0).Unix(), afterEpoch.Unix())
	return LikelyDates{From: min(from, first.AddDate(-1, 0, 0).Unix()), To: last.AddDate(yearsAfter, 0, 0).Unix()}
}

// IsZeroDate knows the stand-ins that are no date at all: 0, 0000-00-00, and day zero of a spreadsheet.
func IsZeroDate(text []byte) bool {
	date, _, _ := bytes.Cut(text, []byte(" "))
	switch string(date) {
	case "1900-01-00", "1/0/1900", "00/01/1900", "00.01.1900", "1/0/00", "99999999":
		return true
	}
	return len(date) > 0 && date[0] == '0' && len(bytes.Trim(date, "0-/.:TZ")) == 0
}

// hasDay reports whether a DayNumber is likely.
func (l LikelyDates) hasDay(day float64) bool {
	seconds := int64(day) * 24 * 60 * 60
	return seconds >= l.From && seconds <= l.To
}

// IsDueOnPlaceholder reports whether a stored fact is a debt whose due date a record may not give.
func (f *Fact) IsDueOnPlaceholder(likely LikelyDates) bool {
	return f.Kind == KindInvoice && f.Weight > 0 && !likely.hasDay(f.Value)
}
