package live

import (
	"strconv"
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

var feedOf = [student.KindCount]student.Feed{
	student.KindGrade: student.Grades, student.KindTotals: student.Attendance, student.KindMeeting: student.Attendance,
	student.KindArrears: student.Fees, student.KindInvoice: student.Fees,
}

// spell passes set the fields that would make a fact again. An enrolment retraction takes back the
// fields that it carries, so there any value stands in.
func spell(f *student.Fact, names *student.Names, set func(field, value string)) {
	const anyValue = "1"
	value := func(field, text string) {
		if f.Code != student.Retracted {
			set(field, text)
		} else if feedOf[f.Kind] == student.Enrolment {
			set(field, anyValue)
		}
	}
	word := func(words []string) string { return words[min(int(f.Code), len(words)-1)] }
	number := func(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }
	subject := names.Text(f.Subject)
	switch f.Kind {
	case student.KindStatus:
		value("status", word(student.StatusWords))
	case student.KindIndex:
		value("term_index", number(f.Value))
	case student.KindGroup:
		value("group", names.Text(f.Text))
	case student.KindAttribute:
		value(subject, names.Text(f.Text))
	case student.KindGrade:
		set("course", subject)
		value("grade", names.Text(f.Text))
		value("credits", number(f.Weight))
	case student.KindTotals:
		set("course", subject)
		value("attended", number(f.Value))
		value("scheduled", number(f.Weight))
	case student.KindMeeting:
		set("course", subject)
		set("meeting", names.Text(f.Meeting))
		value("status", word(student.MarkWords))
	case student.KindArrears:
		value("months_in_arrears", number(f.Value))
	case student.KindInvoice:
		set("invoice", subject)
		value("due_date", time.Unix(int64(f.Value)*24*60*60, 0).UTC().Format(time.DateOnly))
		value("outstanding", number(f.Weight))
	}
}

func (l *loader) listFacts() (facts []Fact) {
	for _, f := range l.history.Facts() {
		fact := Fact{
			Feed: feedOf[f.Kind].String(), Term: l.names.Text(f.Term), Time: time.Unix(0, f.Time).UTC(),
			Dated: !f.Undated, Deleted: f.Code == student.Retracted, Fields: map[string]string{},
		}
		spell(&f, l.names, func(field, value string) {
			if fact.Deleted && feedOf[f.Kind] == student.Enrolment {
				fact.Fields[field] = ""
			} else if value != "" {
				fact.Fields[field] = value
			}
		})
		facts = append(facts, fact)
	}
	return facts
}
