package student

// Outcome is how a row ended.
type Outcome uint8

// The outcomes.
const (
	Censored Outcome = iota // not known yet
	Stayed
	Left
	Transferred
	Graduated
	Deceased
)

func (o Outcome) String() string {
	return [...]string{"", "stayed", "left", "transferred", "graduated", "deceased"}[o]
}

// Departed reports whether the outcome is the event that the hazard is of.
func (o Outcome) Departed() bool { return o == Left || o == Transferred }

// exit is the outcome that a status records, or Censored if the status is no exit.
func (c Code) exit() Outcome {
	return [...]Outcome{Withdrawn: Left, TransferredOut: Transferred, Graduate: Graduated, Dead: Deceased, Retracted: Censored}[c]
}

// Period is a term in which a student has a row, as far as their own facts can tell. Which term
// the data starts in, and which are settled, depends on everyone: see IndexGiven and OutcomeGiven.
type Period struct {
	Moment // at which the row is taken
	// Count is the term_index, provided that the student's first term is in the data.
	Count int
	// CountedFrom is the term that Count starts in, or NoTerm if it goes back to a given term_index.
	CountedFrom int
	// OnRoster is true for status enrolled, unless the student is deceased in any term.
	OnRoster bool

	outcome Outcome // if every later term were settled
	dueBack int     // the term after a leave from which nothing more was heard, or NoTerm
	at      int     // in History.terms
}

// IndexGiven returns the term_index given the data's first term, or 0 for unknown: students who were
// already there may be seniors.
func (p *Period) IndexGiven(firstTerm int) int {
	if p.CountedFrom != NoTerm && p.CountedFrom <= firstTerm {
		return 0
	}
	return p.Count
}

// OutcomeGiven returns the outcome of an uncensored row, given the newest settled term.
func (p *Period) OutcomeGiven(lastSettled int) Outcome {
	if p.dueBack > lastSettled {
		return Stayed // the leave is still running
	}
	return p.outcome
}

func (h *History) findPeriods() {
	h.periods = h.periods[:0]
	h.deceased = false
	count := 0
	countedFrom := NoTerm
	seen := false
	for at := range h.terms {
		t := &h.terms[at]
		status := t.findStatus()
		if status == nil {
			continue
		}
		t.status = status.Code
		h.deceased = h.deceased || t.status == Dead
		if h.rules.Calendar.Terms[t.term].Optional {
			continue
		}
		t.hasRow = h.makesRow(t, status)
		if !t.hasRow && t.status != OnLeave {
			continue
		}
		if !seen {
			seen = true
			countedFrom = t.term
		}
		if given := latest.first(t.of(KindIndex)); given != nil {
			count, countedFrom = int(given.Value), NoTerm
		} else if t.hasRow {
			count++
		}
		if t.hasRow {
			h.periods = append(h.periods, Period{Moment: BoundaryOf(t.term), Count: count, CountedFrom: countedFrom, at: at})
		}
	}
	for i := range h.periods {
		p := &h.periods[i]
		p.OnRoster = h.terms[p.at].status == Enrolled && !h.deceased
		p.outcome, p.dueBack = h.outcome(p.at)
	}
}

func (h *History) makesRow(t *termFacts, status *Fact) bool {
	if status.Code.exit() == Censored {
		return status.Code == Enrolled
	}
	if !status.Undated && status.Time < h.rules.Calendar.starts[t.term] {
		return false
	}
	return len(h.periods) == 0 || t.leftTrace()
}

// leftTrace reports whether anything but an exit shows that the student was there in the term.
func (t *termFacts) leftTrace() bool {
	for statuses := range bySession(t.of(KindStatus)) {
		for i := len(statuses) - 1; i >= 0 && statuses[i].Code != Retracted; i-- {
			if statuses[i].Code == Enrolled {
				return true
			}
		}
	}
	for kind := range Kind(maxKinds) {
		if kinds[kind].showsPresence && latest.any(t.of(kind)) {
			return true
		}
	}
	return false
}

func (h *History) outcome(at int) (outcome Outcome, dueBack int) {
	if exit := h.terms[at].status.exit(); exit != Censored {
		return exit, NoTerm
	}
	calendar := h.rules.Calendar
	due := calendar.Next(h.terms[at].term)
	firstExit := Censored
	dueBack = NoTerm
	for i := at + 1; i < len(h.terms); i++ {
		t := &h.terms[i]
		if t.hasRow {
			if t.term == due {
				return Stayed, NoTerm
			}
			break
		}
		if t.term == due && t.status == OnLeave {
			due = calendar.Next(due)
			dueBack = due
		} else if exit := t.status.exit(); exit != Censored {
			dueBack = NoTerm
			if firstExit == Censored {
				firstExit = exit
			}
		}
	}
	if firstExit == Censored {
		return Left, dueBack
	}
	return firstExit, dueBack
}
