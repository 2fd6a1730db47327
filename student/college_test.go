package student_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"termrisk/events"
	"termrisk/student"
)

func day(text string) time.Time {
	t, err := time.Parse(time.DateOnly, text)
	if err != nil {
		panic(err)
	}
	return t
}

// newRules has five required terms, and an optional summer between T1 and T2.
func newRules() *student.Rules {
	return &student.Rules{
		Calendar: student.NewCalendar([]student.Term{
			{ID: "T0", Starts: day("2020-09-01")},
			{ID: "T1", Starts: day("2021-01-10")},
			{ID: "SU", Starts: day("2021-06-01"), Optional: true},
			{ID: "T2", Starts: day("2021-09-01")},
			{ID: "T3", Starts: day("2022-01-10")},
			{ID: "T4", Starts: day("2022-09-01")},
		}, time.UTC, 14),
		Scale:      student.Scale{Letters: student.USLetters()},
		Attributes: []student.Attribute{{Name: "age", Type: student.Number}},
		Covariates: student.DefaultCovariates(),
	}
}

// readFacts reads records that are separated by semicolons. Each is a term or a dash, then fields, as in
// "T0 course=C grade=A time=2020-12-01". A bare word is an enrolment status. The feed is the first that has the fields.
func readFacts(t *testing.T, rules *student.Rules, names *student.Names, records string) (facts []student.Fact) {
	t.Helper()
	for text := range strings.SplitSeq(records, ";") {
		words := strings.Fields(text)
		values := map[string]string{"student_id": "S", "term": strings.Trim(words[0], "-")}
		for _, word := range words[1:] {
			if name, value, named := strings.Cut(word, "="); named {
				values[name] = value
			} else {
				values["status"] = word
			}
		}
		if values["time"] != "" {
			values["time"] += "T00:00:00Z"
		}
		reader, record := recordOf(t, rules, names, values)
		more, problem := reader.Facts(record, events.Arrival{Time: day("2030-01-01").UnixNano(), InFile: true})
		require.Nil(t, problem, text)
		facts = append(facts, more...)
	}
	return facts
}

func recordOf(t *testing.T, rules *student.Rules, names *student.Names, values map[string]string) (*events.Reader, student.Record) {
	t.Helper()
	for feed := range student.FeedCount {
		reader := events.NewReader(feed, rules, names)
		record := reader.Fields.NewRecord()
		found := 0
		for name, value := range values {
			if field := reader.Fields.Find([]byte(name)); field != student.NoField {
				record[field] = []byte(value)
				found++
			}
		}
		if found == len(values) {
			return reader, record
		}
	}
	require.FailNow(t, "no feed has these fields", "%v", values)
	return nil, nil
}

func load(t *testing.T, rules *student.Rules, records string) *student.History {
	t.Helper()
	names := student.NewNames(rules)
	history := student.NewHistory(rules, names)
	history.Load(readFacts(t, rules, names, records))
	return history
}

func lastRow(history *student.History, view student.View) student.Row {
	return history.Row("S", len(history.Periods())-1, view)
}
