package source_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/config"
	"termrisk/source"
	"termrisk/student"
)

func TestPlaceholderDatesOnTopics(t *testing.T) {
	in := newTopic(t, invoices)
	const row = `{"who":"S","nr":"I","posted":true,"due":%s,"owed":%d,"changed":%s}`
	in.rejects(value(row, "0", 5, "null"), "due_date is a placeholder")
	in.rejects(value(row, "19969", 5, "0"), "time is a placeholder")
	in.rejects(value(strings.Replace(connectRecord, `"due":19969`, `"due":0`, 1), "adw="), "due_date is a placeholder")
	in.rejects(value(strings.Replace(connectRecord, "1725372000000", "0", 1), "adw="), "time is a placeholder")
	in.gives(value(row, "null", -5, "null"), `{"student_id":"S","invoice":"I","outstanding":-5}`)
}

func TestANativeTopicTakesNoNullOrPlaceholderForAValue(t *testing.T) {
	in := newTopic(t, invoices)
	in.reader = source.NewTopicReader(in.config, "campus.enrolment", student.NewNames(in.config.Rules))
	const record = `{"student_id":%q,"term":"FA","status":"enrolled"%s}`
	in.rejects(value(record, "NULL", ""), "student_id is missing")
	in.rejects(value(record, "S", `,"time":"1970-01-01T00:00:00Z"`), "time is a placeholder")
	in.gives(value(record, "S", `,"group":"\\N"`), `{"student_id":"S","term":"FA","status":"enrolled"}`)
}

func TestAGradeThatIsClearedIsRetracted(t *testing.T) {
	in := newTopic(t, "sources: [{feed: grades, topic: t, envelope: debezium}]")
	const change = `{"op":%q,"before":{"student_id":"S","term":"FA","course":"C","grade":"B"},"after":{"student_id":"S","term":"FA","course":"C","grade":null}}`
	in.gives(value(change, "c"))
	in.gives(value(change, "u"), `{"student_id":"S","term":"FA","course":"C","grade":"B","deleted":true}`)
	in.rejects(value(`{"student_id":"S","term":"FA","course":"Total","grade":"B"}`), "row of totals")
}

func TestAFilterAndATableMayNameANull(t *testing.T) {
	in := newTopic(t, `sources: [{feed: enrolment, topic: t, where: {cancelled: ""}, fields: {student_id: id, term: {value: FA},
  status: {from: exit, values: {"NULL": enrolled, W: withdrawn}}, group: {from: school, values: {1: Arts}}}}]`)
	in.gives(value(`{"id":"S","cancelled":"NULL","exit":"NULL","school":"NULL"}`), `{"student_id":"S","term":"FA","status":"enrolled"}`)
}

func TestALayoutThatCouldMisreadIsRefused(t *testing.T) {
	for field, says := range map[string]string{
		"time: {from: at, layout: '%d/%m/%Y'}":           "unknown part",
		"time: {from: at, layout: 'YYYY-MM-DD HH24:MM'}": "minutes are MI",
		"time: {from: at, layout: 'YYYY-MM-DD HH:MI'}":   "needs HH24",
		"group: {from: at, layout: YYYYMMDD}":            "takes no layout",
	} {
		_, err := config.Parse([]byte(calendar + "sources: [{feed: enrolment, topic: t, fields: {student_id: id, term: term, status: status, " + field + "}}]"))
		assert.ErrorContains(t, err, says)
	}
}

// Whatever is taken for a date or an amount must mean the same once it is in the native format.
func FuzzDatesAndAmounts(f *testing.F) {
	f.Add("15-OCT-24 02.30.00.000000 PM -04:00", "Rs. 1,25,000/- CR")
	f.Add("Tue, 15OCT24:14:30:00", "(1.250,50 €)")
	f.Add("Oct 15 2024  2:30:00:000PM", "$-")
	in := newTopic(f, "sources: [{feed: fees, topic: t}]")
	f.Fuzz(func(t *testing.T, date, amount string) {
		in.TB = t
		records, _ := in.read(value(`{"student_id":"S","invoice":"I","due_date":%q,"outstanding":%q}`, date, amount))
		for _, record := range records {
			again, err := in.read(value("%s", record))
			require.NoError(t, err)
			require.Len(t, again, 1)
			require.Equal(t, strings.Split(record, `"outstanding"`)[0], strings.Split(again[0], `"outstanding"`)[0])
		}
	})
}

func TestAnUpdateWithoutTheOldRowClearsAGrade(t *testing.T) {
	in := newTopic(t, "sources: [{feed: grades, topic: t, envelope: debezium}]")
	in.gives(value(`{"op":"u","source":{"ts_ms":1736000000000},"before":null,"after":{"student_id":"S","term":"FA","course":"C","grade":null}}`),
		`{"student_id":"S","term":"FA","time":"2025-01-04T14:13:20Z","course":"C","deleted":true}`)
}

func TestATopicMaySendOneGPAATerm(t *testing.T) {
	const record = `{"student_id":"S","term":"FA","course":"Term GPA","grade":"B"}`
	newTopic(t, "sources: [{feed: grades, topic: t}]").gives(value(record), record)
}

func TestANativeTopicTakesAnyCourseAsItIs(t *testing.T) {
	in := newTopic(t, invoices)
	in.reader = source.NewTopicReader(in.config, "campus.grades", student.NewNames(in.config.Rules))
	for _, course := range []string{"N/A", "Total"} {
		record := `{"student_id":"S","term":"FA","course":"` + course + `","grade":"B"}`
		in.gives(value("%s", record), record)
	}
}
