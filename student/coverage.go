package student

// Coverage is what the feeds say about one student in one term, in the latest version of each fact.
type Coverage struct {
	Term   int
	HasRow bool
	Has    [FeedCount]bool // a fact that belongs to no term, such as an invoice, counts in each
	Marks  [Excused + 1]int
	// Unscheduled is true if the feed leaves meetings out, has some here, and nothing says how many there were.
	Unscheduled bool
}

// Coverage appends an entry for each term that has facts. It also says which feeds have any.
func (h *History) Coverage(out []Coverage) (byTerm []Coverage, has [FeedCount]bool) {
	var termless [FeedCount]bool
	h.termless.noteFeeds(&termless)
	has = termless
	for i := range h.terms {
		t := &h.terms[i]
		c := Coverage{Term: t.term, HasRow: t.hasRow, Has: termless}
		t.noteFeeds(&c.Has)
		h.countMarks(t, &c)
		for feed := range has {
			has[feed] = has[feed] || c.Has[feed]
		}
		out = append(out, c)
	}
	return out, has
}

// noteFeeds marks the feeds that have something among these facts.
func (t *termFacts) noteFeeds(has *[FeedCount]bool) {
	for kind := range Kind(maxKinds) {
		if kinds[kind].covers && latest.any(t.of(kind)) {
			has[kind.Feed()] = true
		}
	}
}
