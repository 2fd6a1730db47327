package student

// Visibility counts, for each feed, the facts that a row would use, and how many of them are dated
// after its term's start and so hidden from fitting. Undated is 1 if all its invoices lack a time.
type Visibility [FeedCount]struct{ Facts, Hidden, Undated int32 }

// Visibility measures what dates hide from the AtStart view of Periods()[period].
func (h *History) Visibility(period int) (v Visibility) {
	term := h.periods[period].Term
	then := moment{cutoff: h.rules.Calendar.starts[term]}
	note := func(feed Feed, facts []Fact) {
		all := now.count(facts)
		v[feed].Facts += int32(all)
		v[feed].Hidden += int32(max(0, all-then.count(facts)))
	}
	if period > 0 {
		last := &h.terms[h.periods[period-1].at]
		note(Grades, last.of[KindGrade])
		note(Attendance, last.of[KindTotals])
		note(Attendance, last.of[KindMeeting])
		note(Fees, last.of[KindArrears])
	}
	if v[Fees].Facts == 0 && len(h.invoices) > 0 {
		// Later invoices are rightly unknown. It is suspect if one was due and none was known.
		today := DayNumber(h.rules.Calendar.Terms[term].Starts)
		for invoice := range now.all(h.invoices) {
			if invoice.Value < today {
				v[Fees].Facts = 1
			}
		}
		if (moment{cutoff: Newest, datedOnly: true}).count(h.invoices) == 0 {
			v[Fees].Undated = 1
		}
		if then.count(h.invoices) == 0 {
			v[Fees].Hidden = v[Fees].Facts
		}
	}
	return v
}
