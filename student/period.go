package student

import "slices"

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

	outcome    Outcome // if every later term were settled
	dueBack    int     // the term after a leave from which nothing more was heard, or NoTerm
	leaveTerms int     // how many terms of leave follow it
	at         int     // in History.terms
}

// IndexGiven returns the term_index given the data's first term, or 0 for unknown: students who were
// already there may be seniors.
func (p *Period) IndexGiven(firstTerm int) int {
	if p.CountedFrom != NoTerm && p.CountedFrom <= firstTerm {
		return 0
	}
	return p.Count
}

// OutcomeGiven returns the outcome of a row whose next term is settled, given the newest that is.
func (p *Period) OutcomeGiven(lastSettled int) Outcome {
	if p.dueBack > lastSettled {
		return Censored // the leave is still running
	}
	return p.outcome
}

// findPeriods lays out the rows by what was known when a term started or, for NoTerm, by all that is known now.
func (h *History) findPeriods(knownAt int) {
	h.periods = h.periods[:0]
	h.deceased = false
	count := 0
	countedFrom := NoTerm
	seen := false
	for at := range h.terms {
		t := &h.terms[at]
		t.status, t.hasRow = 0, false
		known := h.knownOf(t.term, knownAt)
		status := t.findStatus(known)
		if status == nil {
			continue
		}
		t.status = status.Code
		h.deceased = h.deceased || t.status == Dead
		if h.rules.Calendar.Terms[t.term].Optional {
			continue
		}
		t.hasRow = h.makesRow(t, status, known)
		if !t.hasRow && t.status != OnLeave {
			continue
		}
		if !seen {
			seen = true
			countedFrom = t.term
		}
		if given := known.first(t.of(KindIndex)); given != nil {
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
		p.outcome = h.follow(p)
	}
}

// knownOf picks the versions of one term's facts that were known when another started.
func (h *History) knownOf(term, knownAt int) asOf {
	if knownAt == NoTerm {
		return latest
	}
	return asOf{cutoff: h.rules.Calendar.starts[knownAt], datedOnly: term >= knownAt}
}

func (h *History) makesRow(t *termFacts, status *Fact, known asOf) bool {
	if status.Code.exit() == Censored {
		return status.Code == Enrolled
	}
	if !status.Undated && status.Time < h.rules.Calendar.starts[t.term] {
		return false
	}
	return len(h.periods) == 0 || t.leftTrace(known)
}

// leftTrace reports whether anything but an exit shows that the student was there in the term.
func (t *termFacts) leftTrace(known asOf) bool {
	for statuses := range bySession(t.of(KindStatus)) {
		for _, status := range slices.Backward(statuses) {
			if !known.knows(&status) {
				continue
			}
			if status.Code == Retracted {
				break
			}
			if status.Code == Enrolled {
				return true
			}
		}
	}
	for kind := range Kind(maxKinds) {
		if kinds[kind].showsPresence && known.any(t.of(kind)) {
			return true
		}
	}
	return false
}

// follow returns how a period ends, and notes in it the leave that comes after it.
func (h *History) follow(p *Period) Outcome {
	p.dueBack = NoTerm
	if exit := h.terms[p.at].status.exit(); exit != Censored {
		return exit
	}
	calendar := h.rules.Calendar
	due := calendar.Next(p.Term)
	firstExit := Censored
	for i := p.at + 1; i < len(h.terms); i++ {
		t := &h.terms[i]
		if t.hasRow {
			if t.term == due {
				p.dueBack = NoTerm
				return Stayed
			}
			break
		}
		if t.term == due && t.status == OnLeave {
			due = calendar.Next(due)
			p.dueBack = due
			p.leaveTerms++
		} else if exit := t.status.exit(); exit != Censored {
			p.dueBack = NoTerm
			if firstExit == Censored {
				firstExit = exit
			}
		}
	}
	if firstExit == Censored {
		return Left
	}
	return firstExit
}
