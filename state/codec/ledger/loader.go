package ledger

import (
	"cmp"

	"termrisk/student"
)

// Loader reads ledgers into a History, one student at a time. It is not safe for concurrent use.
type Loader struct {
	History *student.History
	codec   *Codec
	facts   []student.Fact // in order of arrival
}

// NewLoader returns a loader that interns texts in names.
func NewLoader(rules *student.Rules, names *student.Names) *Loader {
	return &Loader{History: student.NewHistory(rules, names), codec: NewCodec(names)}
}

// Load replaces the history with a ledger's facts, and any that arrived after them.
func (l *Loader) Load(ledger []byte, newer []student.Fact) (err error) {
	if l.facts, err = l.codec.Decode(l.facts[:0], ledger); err != nil {
		return err
	}
	l.Add(newer...)
	return nil
}

// AddFrom adds the facts in the ledger of one of the student's old ids.
func (l *Loader) AddFrom(oldID student.Name, ledger []byte) error {
	facts, err := l.codec.Decode(nil, ledger)
	if err != nil {
		return err
	}
	for i := range facts {
		facts[i].SentAs = cmp.Or(facts[i].SentAs, oldID)
	}
	l.facts = append(facts, l.facts...) // first, as the student's own copy of a version may have been followed by another of its time
	l.History.Load(l.facts)
	return nil
}

// Add puts more facts after those of the last Load.
func (l *Loader) Add(newer ...student.Fact) {
	l.facts = append(l.facts, newer...)
	l.History.Load(l.facts)
}

// AppendLedger appends the ledger of whatever History holds, or nothing if it has no facts.
func (l *Loader) AppendLedger(out []byte) []byte {
	if len(l.History.Stored()) == 0 {
		return out
	}
	return l.codec.Encode(out, l.History.Stored())
}
