package student

// Standing is why a student is not on a term's roster: one of StatusWords, or NotRegistered.
type Standing string

// The standings that the service itself tells apart.
const (
	NotRegistered Standing = "not_registered"
	HasDied       Standing = "deceased"
)

// Standing says why the student is not on a term's roster. An exit stands until a later record, and a
// leave covers only its own term.
func (h *History) Standing(term int) Standing {
	if h.deceased {
		return HasDied
	}
	standing := NotRegistered
	for i := range h.terms {
		switch t := &h.terms[i]; {
		case t.term > term, t.status == 0:
		case t.status.exit() != Censored, t.status == OnLeave && t.term == term:
			standing = Standing(StatusWords[t.status])
		default:
			standing = NotRegistered
		}
	}
	return standing
}
