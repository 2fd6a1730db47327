package student

// Coverage is what the feeds say about one student in one term, in the latest version of each fact.
type Coverage struct {
	Term   int
	HasRow bool
	Has    [FeedCount]bool // for fees, a figure for this term or any invoice
	Marks  [Excused + 1]int
	// Unscheduled is true if the feed leaves meetings out, has some here, and nothing says how many there were.
	Unscheduled bool
}

// Coverage appends an entry for each term that has facts. It also says which feeds have any.
func (h *History) Coverage(out []Coverage) (byTerm []Coverage, has [FeedCount]bool) {
	has[Fees] = now.count(h.invoices) > 0
	billed := has[Fees]
	for i := range h.terms {
		t := &h.terms[i]
		c := Coverage{Term: t.term, HasRow: t.hasRow}
		for meeting := range now.all(t.of[KindMeeting]) {
			c.Marks[meeting.Code]++
			c.Has[Attendance] = true
		}
		c.Unscheduled = c.Has[Attendance] && h.rules.Attendance.Partial() && h.scheduledMeetings(t, now) == 0
		c.Has = [FeedCount]bool{
			Enrolment:  t.status != 0,
			Grades:     now.count(t.of[KindGrade]) > 0,
			Attendance: c.Has[Attendance] || now.count(t.of[KindTotals]) > 0,
			Fees:       billed || now.count(t.of[KindArrears]) > 0,
		}
		for feed := range has {
			has[feed] = has[feed] || c.Has[feed]
		}
		out = append(out, c)
	}
	return out, has
}
