package student

// revision is a student's rows as they were known at the start of some terms, where later records have
// changed them: a leave that had not ended yet, say, or an enrolment that has been retracted since.
type revision struct {
	student       string
	from, through int
	rows          []Row
}

// revisions finds the terms at whose start the student's earlier rows were not yet what they are now.
func (h *History) revisions(id string, final []Row) (revisions []revision) {
	if len(h.terms) == 0 {
		return nil
	}
	defer h.findPeriods(NoTerm)
	calendar := h.rules.Calendar
	lastTerm, lastTime := h.terms[len(h.terms)-1].term, h.lastDated()
	for term := calendar.Next(h.terms[0].term); term < len(calendar.Terms); term = calendar.Next(term) {
		if term > lastTerm && calendar.starts[term] >= lastTime { // all was known
			break
		}
		h.findPeriods(term)
		last := len(revisions) - 1
		switch {
		case h.hasPeriodsOf(final, term):
		case last >= 0 && revisions[last].through == calendar.Previous(term) && h.hasPeriodsOf(revisions[last].rows, term):
			revisions[last].through = term
		default:
			revisions = append(revisions, revision{student: id, from: term, through: term, rows: h.firstRows(id, len(h.periods), AtStart)})
		}
	}
	return revisions
}

func (h *History) lastDated() (unixNanos int64) {
	for i := range h.facts {
		if fact := &h.facts[i]; !fact.Undated {
			unixNanos = max(unixNanos, fact.Time)
		}
	}
	return unixNanos
}

// hasPeriodsOf reports whether some rows are the history's, as far as anyone can tell at a term's start.
func (h *History) hasPeriodsOf(rows []Row, term int) bool {
	for i, period := range h.periods {
		if period.Term >= term {
			return i == len(rows) || rows[i].Term >= term
		}
		if i == len(rows) {
			return false
		}
		if h.rules.Calendar.Next(period.Term) == term { // its outcome waits for this term's census
			period.outcome, period.dueBack, period.leaveTerms = rows[i].outcome, rows[i].dueBack, rows[i].leaveTerms
		}
		if period != rows[i].Period {
			return false
		}
	}
	return len(rows) == len(h.periods) || rows[len(h.periods)].Term >= term
}

// KnownAt is ToFit as it would have been when a term started, with the outcomes that were known then.
// An undated record counts as known from the end of its term.
func (t *Table) KnownAt(term int) []*Row {
	rows := t.rowsBefore(term)
	settlement := t.count(rows).Settle(t.Rules.Calendar.Terms[term].Starts)
	for i, row := range rows {
		if index, outcome := settlement.complete(&row.Period); index != row.Index || outcome != row.Outcome {
			then := *row
			then.Index, then.Outcome = index, outcome
			rows[i] = &then
		}
	}
	return settlement.toFit(rows)
}

// Until returns the table as it stood at the end of a term, or the table itself if no later term is settled.
func (t *Table) Until(term int) *Table {
	if term >= t.LastSettled {
		return t
	}
	next := t.Rules.Calendar.Next(term)
	rows := t.rowsBefore(next)
	then := *t
	then.Settlement = t.count(rows).Settle(t.Rules.Calendar.Terms[next].Starts)
	then.Rows, then.Visibility = make([]Row, len(rows)), make([]Visibility, len(rows))
	for i, row := range rows {
		then.Rows[i] = *row
		then.Rows[i].Index, then.Rows[i].Outcome = then.complete(&row.Period)
	}
	return &then
}

// rowsBefore returns the rows of the terms before one, in table order, with the revisions of that time.
func (t *Table) rowsBefore(term int) (rows []*Row) {
	add := func(some []Row) {
		for i := range some {
			if t.droppedBefore <= some[i].Term && some[i].Term < term {
				rows = append(rows, &some[i])
			}
		}
	}
	rest := t.Rows
	takeWhile := func(takes func(student string) bool) (taken []Row) {
		n := 0
		for n < len(rest) && takes(rest[n].Student) {
			n++
		}
		taken, rest = rest[:n], rest[n:]
		return taken
	}
	for _, r := range t.revisions {
		if r.from <= term && term <= r.through {
			add(takeWhile(func(student string) bool { return student < r.student }))
			takeWhile(func(student string) bool { return student == r.student })
			add(r.rows)
		}
	}
	add(rest)
	return rows
}
