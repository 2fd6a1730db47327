package query

import (
	"time"

	"termrisk/student"
)

// Fact is one stored version of one thing, in the fields of its feed.
type Fact struct {
	Feed string `json:"feed"`
	Term string `json:"term,omitempty"`
	// Time is when the source recorded it or, if it is not Dated, when Kafka did.
	Time    time.Time         `json:"time"`
	Dated   bool              `json:"dated"`
	Deleted bool              `json:"deleted,omitempty"`
	Fields  map[string]string `json:"fields"`
}

func (l *Loaded) listFacts() (facts []Fact) {
	for _, f := range l.History.Facts() {
		fact := Fact{
			Feed: f.Kind.Feed().String(), Term: l.Names.Text(f.Term), Time: time.Unix(0, f.Time).UTC(),
			Dated: !f.Undated, Deleted: f.Code == student.Retracted, Fields: map[string]string{},
		}
		f.WriteFields(l.Names, func(field, value string) {
			if fact.Deleted && f.Kind.Feed() == student.Enrolment {
				fact.Fields[field] = ""
			} else if value != "" {
				fact.Fields[field] = value
			}
		})
		facts = append(facts, fact)
	}
	return facts
}
