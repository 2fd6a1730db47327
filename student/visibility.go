package student

// Visibility says, for each feed, how much of a row's data is dated after its term's start, and so hidden from fitting.
type Visibility [FeedCount]FeedVisibility

// FeedVisibility counts the facts of one feed that a row would use, and how many of them are hidden.
// Undated is 1 if they cannot be used because none has a time.
type FeedVisibility struct{ Facts, Hidden, Undated int32 }

// Visibility measures what dates hide from the AtStart view of Periods()[period].
func (h *History) Visibility(period int) (v Visibility) {
	for feed, declared := range feeds {
		if declared.visibility != nil {
			v[feed] = declared.visibility(h, period)
		}
	}
	return v
}

// lastTermVisibility is the visibility of a feed whose covariates come from the term of the row before.
func (h *History) lastTermVisibility(period int, used ...Kind) (v FeedVisibility) {
	if period == 0 {
		return v
	}
	then := asOf{cutoff: h.rules.Calendar.starts[h.periods[period].Term]}
	for _, kind := range used {
		facts := h.termOf(period - 1).of(kind)
		all := latest.count(facts)
		v.Facts += int32(all)
		v.Hidden += int32(max(0, all-then.count(facts)))
	}
	return v
}
