package roster

import (
	"encoding/json"
	"slices"

	"termrisk/student"
)

// Summary is what a shard knows of its students as a whole.
type Summary struct {
	// RulesHash names the rules that the pages were made under. Nothing else here counts unless it matches.
	RulesHash string `json:"stamp"`
	// Floor is the earliest term whose rows the pages hold.
	Floor int `json:"floor"`
	// Rows and Rosters count, for each term, the students who have a row and those on its roster.
	Rows    []int `json:"rows"`
	Rosters []int `json:"rosters"`
	// Full lists the students who have more than student.MaxFacts.
	Full []string `json:"full,omitempty"`
	// PeopleEntries counts the journal's merges and imported erasures that the shard has carried out.
	PeopleEntries int `json:"people,omitempty"`
	// Expired grows as retention deletes students, which tells the scorer to forget them too.
	Expired int `json:"expired,omitempty"`

	firstBeforeExpiry *int // nil if nobody has expired
}

// NewSummary returns the summary of a shard without students.
func NewSummary(rules *student.Rules, rulesHash string) *Summary {
	terms := len(rules.Calendar.Terms)
	return &Summary{RulesHash: rulesHash, Rows: make([]int, terms), Rosters: make([]int, terms)}
}

// ReadSummary reads a stored summary. A shard that has none has no students yet.
func ReadSummary(stored []byte, rules *student.Rules, rulesHash string) (*Summary, error) {
	s := NewSummary(rules, rulesHash)
	if len(stored) == 0 {
		return s, nil
	}
	return s, json.Unmarshal(stored, s)
}

// Marshal returns the stored form.
func (s *Summary) Marshal() []byte {
	stored, _ := json.Marshal(s) // plain data cannot fail
	return stored
}

// Count adds a student's history to the summary or, with a sign of -1, takes it out.
func (s *Summary) Count(id string, history *student.History, sign int) {
	for _, period := range history.Periods() {
		s.Rows[period.Term] += sign
		if period.OnRoster {
			s.Rosters[period.Term] += sign
		}
	}
	if full := len(history.Stored()) > student.MaxFacts; full && sign > 0 {
		s.Full = append(s.Full, id)
	} else if full {
		s.Full = slices.DeleteFunc(s.Full, func(other string) bool { return other == id })
	}
}

// Add sums another shard's counts into these.
func (s *Summary) Add(other *Summary) {
	for term := range s.Rows {
		s.Rows[term] += other.Rows[term]
		s.Rosters[term] += other.Rosters[term]
	}
}

// KeepFirstTerm notes which term was the data's first before its students expired. It still counts as having rows.
func (s *Summary) KeepFirstTerm(term int) {
	s.firstBeforeExpiry = &term
	s.Rows[term] = max(s.Rows[term], 1)
}

// FirstTerm is the data's first term, or student.NoTerm.
func (s *Summary) FirstTerm() int {
	if s.firstBeforeExpiry != nil {
		return student.FirstTerm(s.Rows, *s.firstBeforeExpiry)
	}
	return student.FirstTerm(s.Rows, student.NoTerm)
}

// RosterBefore is the size of the roster of the required term before one, or 0 if there is none.
func (s *Summary) RosterBefore(calendar *student.Calendar, term int) int {
	if before := calendar.Previous(term); before != student.NoTerm {
		return s.Rosters[before]
	}
	return 0
}

// Serves reports whether the shard's pages were made under these rules, and still hold a term's rows.
func (s *Summary) Serves(rulesHash string, term int) bool {
	return s.RulesHash == rulesHash && s.Floor <= max(term, 0)
}
