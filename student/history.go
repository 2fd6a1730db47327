package student

// MaxFacts is the most facts that one student may have: several times a decade of hourly attendance.
const MaxFacts = 100_000

// History is one student's facts, resolved and laid out by term. Load it again for the next student:
// it reuses its memory, so it is not safe for concurrent use.
type History struct {
	rules *Rules
	names *Names

	order     []int32
	stored    []Fact
	facts     []Fact // the same, unless hasOldIDs
	hasOldIDs bool
	hasTies   bool
	terms     []termFacts // declared terms that have facts, in order
	termless  termFacts   // the facts that belong to no term
	periods   []Period
	deceased  bool

	covariates covariateValues // of the row being built; handing feeds the Row's own would move it to the heap
}

// termFacts is one term's facts, by kind.
type termFacts struct {
	term   int
	status Code // by the latest versions; 0 if none
	hasRow bool
	facts  []Fact // all the student's
	spans  [maxKinds]span
}

// span is a range of positions among a student's facts.
type span struct{ from, to int32 }

// of returns every version of the facts of one kind.
func (t *termFacts) of(kind Kind) []Fact { return t.facts[t.spans[kind].from:t.spans[kind].to] }

// NewHistory returns an empty history for facts whose texts are in names.
func NewHistory(rules *Rules, names *Names) *History { return &History{rules: rules, names: names} }

// Load replaces the history with these facts, given in order of arrival.
func (h *History) Load(arrived []Fact) {
	h.resolve(arrived)
	h.terms = h.terms[:0]
	h.termless = termFacts{term: NoTerm, facts: h.facts}
	for rest := h.facts; len(rest) > 0; {
		head := &rest[0]
		n := 1
		for n < len(rest) && rest[n].Term == head.Term && rest[n].Kind == head.Kind {
			n++
		}
		from := len(h.facts) - len(rest)
		h.place(head, span{int32(from), int32(from + n)})
		rest = rest[n:]
	}
	h.findPeriods(NoTerm)
}

// place notes where the facts of head's term or session, and kind, are.
func (h *History) place(head *Fact, where span) {
	if !head.Kind.HasTerm() {
		h.termless.spans[head.Kind] = where
		return
	}
	term := h.names.Term(head.Term)
	if term == NoTerm {
		return // facts of a term that has left the calendar stay stored, in case it comes back
	}
	if len(h.terms) == 0 || h.terms[len(h.terms)-1].term != term {
		h.terms = append(h.terms, termFacts{term: term, facts: h.facts})
	}
	placed := &h.terms[len(h.terms)-1].spans[head.Kind]
	if placed.from < placed.to { // a session's facts follow on from those before
		where.from = placed.from
	}
	*placed = where
}

// termOf returns the facts of a period's term.
func (h *History) termOf(period int) *termFacts { return &h.terms[h.periods[period].at] }

// Stored returns the versions worth storing, in canonical order. They are valid until the next Load.
func (h *History) Stored() []Fact { return h.stored }

// Facts returns those of Stored that count, with each thing's versions in order of time.
func (h *History) Facts() []Fact { return h.facts }

// Periods returns the terms in which the student has a row. They are valid until the next Load.
func (h *History) Periods() []Period { return h.periods }
