package export

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/config"
	"termrisk/consumers/journal"
	"termrisk/live/query"
	"termrisk/state/codec/ledger"
	"termrisk/student"
)

func TestSheetsHoldOnlyWhatIsTrueAndReadsBack(t *testing.T) {
	cfg, err := config.Parse([]byte("terms: [{id: FA, starts: 2024-08-26}, {id: SP, starts: 2025-01-13, sessions: [A, B]}]"))
	require.NoError(t, err)
	names := student.NewNames(cfg.Rules)
	name := func(text string) student.Name { return names.Intern([]byte(text)) }
	history := student.NewHistory(cfg.Rules, names)
	history.Load([]student.Fact{
		{Kind: student.KindStatus, Term: name("A"), Code: student.Enrolled, Undated: true},
		{Kind: student.KindStatus, Term: name("B"), Code: student.Retracted, Undated: true},
		{Kind: student.KindGrade, Term: name("A"), Subject: name("N/A"), Text: name("C"), Weight: 2},
		{Kind: student.KindInvoice, Subject: name("I"), Value: -25567, Weight: 9, Undated: true}, // due on 1900-01-01
	})
	s := newSheets(cfg.Rules, journal.Retained{FirstTerm: 0})
	s.add(&query.Loaded{ID: "S", Names: names, Loader: &ledger.Loader{History: history}})
	s.add(&query.Loaded{ID: "nan", Names: names, Loader: &ledger.Loader{History: history}})
	text := func(feed student.Feed) string {
		s.of[feed].csv.Flush()
		return s.of[feed].text.String()
	}
	assert.Equal(t, "S,A,,enrolled,,1,\nS,B,,1,,,true\n", text(student.Enrolment))
	assert.Equal(t, `S,A,1900-01-02T00:00:00Z," =""N/A""",C,2,`+"\n", text(student.Grades))
	assert.Empty(t, text(student.Fees))
	assert.Equal(t, 5, s.leftOut)
}
