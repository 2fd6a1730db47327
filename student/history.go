package student

// MaxFacts is the most facts that one student may have: several times a decade of hourly attendance.
const MaxFacts = 100_000

// History is one student's facts, resolved and laid out by term. Load it again for the next student:
// it reuses its memory, so it is not safe for concurrent use.
type History struct {
	rules *Rules
	names *Names

	order    []int32
	facts    []Fact
	terms    []termFacts // declared terms that have facts, in order
	invoices []Fact
	periods  []Period
	deceased bool
}

type termFacts struct {
	term   int
	status Code // the latest version; 0 if none
	hasRow bool
	of     [KindInvoice][]Fact
}

// NewHistory returns an empty history for facts whose texts are in names.
func NewHistory(rules *Rules, names *Names) *History { return &History{rules: rules, names: names} }

// Load replaces the history with these facts, given in order of arrival.
func (h *History) Load(arrived []Fact) {
	h.resolve(arrived)
	h.terms, h.invoices = h.terms[:0], nil
	for rest := h.facts; len(rest) > 0; {
		head, n := &rest[0], 1
		for n < len(rest) && rest[n].Term == head.Term && rest[n].Kind == head.Kind {
			n++
		}
		// Facts of a term that has left the calendar stay stored, in case it comes back.
		if term := h.names.Term(head.Term); head.Kind == KindInvoice {
			h.invoices = rest[:n]
		} else if term != NoTerm {
			if len(h.terms) == 0 || h.terms[len(h.terms)-1].term != term {
				h.terms = append(h.terms, termFacts{term: term})
			}
			h.terms[len(h.terms)-1].of[head.Kind] = rest[:n]
		}
		rest = rest[n:]
	}
	h.findPeriods()
}

// Facts returns the versions worth storing, in canonical order. They are valid until the next Load.
func (h *History) Facts() []Fact { return h.facts }

// Periods returns the terms in which the student has a row. They are valid until the next Load.
func (h *History) Periods() []Period { return h.periods }
