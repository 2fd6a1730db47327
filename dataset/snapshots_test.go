package dataset_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/dataset"
	"termrisk/student"
)

const rosters = "sources: [{feed: enrolment, file: r*.csv, snapshot: true}]"

// nightly adds files to a folder one at a time, in the order given as name and text. After each it requires
// that publishing every stage so far gives the rows that the folder does.
func nightly(t *testing.T, yaml string, given files, namesAndTexts ...string) *dataset.Folder {
	t.Helper()
	var stages []*dataset.Folder
	all := maps.Clone(given)
	for i := 0; i < len(namesAndTexts); i += 2 {
		all[namesAndTexts[i]] = namesAndTexts[i+1]
		f := open(t, yaml, all)
		stages = append(stages, f)
		require.Equal(t, everyRow(t, f), everyRow(t, asPublished(t, stages...)), namesAndTexts[i])
		require.Equal(t, everyRow(t, f), everyRow(t, asPublished(t, f)), namesAndTexts[i])
	}
	return stages[len(stages)-1]
}

func TestWhoIsMissingFromALaterSnapshotIsRetracted(t *testing.T) {
	f := nightly(t, rosters, files{"enrolment.csv": rosterHeader},
		"r8.csv", rosterHeader+"A,FA,enrolled\nB,FA,enrolled\nC,FA,enrolled\nA,SP,enrolled\nB,SP,enrolled\nC,SP,enrolled\nD,SP,enrolled\n",
		"r9.csv", rosterHeader+"A,SP,enrolled\nD,SP,enrolled\n",
		"r10.csv", rosterHeader+"A,SP,enrolled\nC,SP,enrolled\nD,SP,withdrawn\n",
		"r11.csv", rosterHeader)
	assert.Equal(t, student.Stayed, row(t, f, "A", "FA").Outcome, "the later files do not cover the autumn")
	assert.Equal(t, student.Left, row(t, f, "B", "FA").Outcome)
	assert.Equal(t, student.Stayed, row(t, f, "C", "FA").Outcome, "who came back")
	assert.False(t, row(t, f, "D", "SP").OnRoster)

	sent := strings.Join(messages(t, f), "\n")
	assert.Contains(t, sent, `{"student_id":"B","term":"SP","status":"1","deleted":true}`)
	assert.NotContains(t, sent, `{"student_id":"B","term":"SP","status":"enrolled"}`, "a leaver is not enrolled again for a moment")
	assert.Equal(t, 1, strings.Count(sent, `"A","term":"SP"`))
}

func TestADatedRowThatReturnsToASnapshotCountsAgain(t *testing.T) {
	const header, s, other = "student_id,term,status,group,time\n", "S,FA,enrolled,Law,2024-08-01\n", "T,FA,enrolled,Art,2024-08-05\n"
	f := nightly(t, rosters, files{"enrolment.csv": rosterHeader}, "r1.csv", header+s+other, "r2.csv", header+other, "r3.csv", header+s+other)
	assert.Equal(t, "Law", row(t, f, "S", "FA").Group)
}

func TestAnInvoiceThatLeavesTheListWasOwedUntilThen(t *testing.T) {
	const yaml, owed = "sources: [{feed: fees, file: open-*.csv, snapshot: true}]", "S,I,2024-12-14,90,2024-12-01\nS,paid,2024-09-01,0,2024-09-01\n"
	stages := []string{"open-1.csv", ledgerHeader + owed, "open-2.csv", ledgerHeader + "S,paid,2024-09-01,0,2024-09-01\nS,J,2025-12-01,10,2025-03-01\n"}
	f := nightly(t, yaml, files{}, stages...)
	assert.InDelta(t, 1, row(t, f, "S", "SP").Covariates[student.MonthsInArrears], 0)
	assert.InDelta(t, 0, row(t, f, "S", "FA2").Covariates[student.MonthsInArrears], 0)

	f = nightly(t, yaml, files{}, append(stages, "open-3.csv", ledgerHeader+owed)...)
	assert.Greater(t, row(t, f, "S", "FA2").Covariates[student.MonthsInArrears], 8.0)
}

func TestEachSnapshotsRowsCombineAmongThemselves(t *testing.T) {
	const header = "student_id,term,attended,scheduled\n"
	f := nightly(t, "sources: [{feed: attendance, file: a*.csv, snapshot: true, repeats: sum}]", files{},
		"a1.csv", header+"S,FA,0,5\nS,FA,0,5\n", "a2.csv", header+"S,FA,5,10\nS,FA,10,10\n")
	assert.InDelta(t, 0.75, row(t, f, "S", "SP").Covariates[student.AttendanceRate], 0)
}

func TestASnapshotTakesBackOnlyItsOwnWord(t *testing.T) {
	f := nightly(t, "sources: [{feed: enrolment, file: south.csv}, {feed: enrolment, file: north-*.csv, snapshot: true}]",
		files{"enrolment.csv": rosterHeader, "south.csv": rosterHeader + "S,FA,enrolled\nS,SP,enrolled\n"},
		"north-1.csv", rosterHeader+"S,SP,enrolled\nT,SP,enrolled\n", "north-2.csv", rosterHeader+"T,SP,enrolled\n")
	assert.Equal(t, student.Stayed, row(t, f, "S", "FA").Outcome)
}

func TestTheNamesOfSnapshotsMustShowTheirOrder(t *testing.T) {
	for names, isClear := range map[[2]string]bool{
		{"r-2025-01-30.csv", "r-2025-02-01.csv"}:           true,
		{"r20250130_2030.csv", "r20250201_0900.csv"}:       true,
		{"r 2025-1-9.csv", "r 2025-1-10.csv"}:              true,
		{"r-v9.csv", "r-v10.csv"}:                          true,
		{"r-jan.csv", "r-feb.csv"}:                         false,
		{"r.csv", "r-old.csv"}:                             false,
		{"r-30-01-2025.csv", "r-01-02-2025.csv"}:           false,
		{"r-30-01-2025-0900.csv", "r-01-02-2025-0900.csv"}: false,
		{"r-12.30.24.csv", "r-01.02.25.csv"}:               false,
		{"r30012025.csv", "r01022025.csv"}:                 false,
		{"r-280125.csv", "r-100225.csv"}:                   false,
		{"r-123024.csv", "r-010225.csv"}:                   false,
		{"r-202412.csv", "r-202501.csv"}:                   true,
		{"r30Jan2025.csv", "r01Feb2025.csv"}:               false,
	} {
		f := open(t, rosters, files{names[0]: rosterHeader + "A,FA,enrolled\nB,FA,enrolled\n", names[1]: rosterHeader + "A,FA,enrolled\n"})
		if isClear {
			assert.NotContains(t, strings.Join(everyRow(t, f), "\n"), "B ", names)
		} else {
			assert.Contains(t, complaint(t, f), "their names do not say which is the later", names)
		}
	}
	byTerm := open(t, rosters, files{"r-autumn.csv": rosterHeader + "A,FA,enrolled\n", "r-spring.csv": rosterHeader + "A,SP,enrolled\n"})
	assert.Equal(t, student.Stayed, row(t, byTerm, "A", "FA").Outcome)
}

func TestFilesThatLookLikeSnapshotsMustSayIfTheyAre(t *testing.T) {
	given := files{"r1.csv": rosterHeader + each(5, "#,FA,enrolled\n#,SP,enrolled\n"), "r2.csv": rosterHeader + each(3, "#,SP,enrolled\n")}
	for _, yaml := range []string{"", "files: {repeats: last}\n"} {
		said := complaint(t, open(t, yaml+"sources: [{feed: enrolment, file: r*.csv}]", given))
		assert.Contains(t, said, "r2.csv repeats 3 rows of the files before it, such as r1.csv, and lacks 2 more")
		assert.Contains(t, said, "snapshot: true")
	}
	assert.Equal(t, student.Stayed, row(t, open(t, strings.Replace(rosters, "true", "false", 1), given), "S4", "FA").Outcome)

	const lines = ledgerHeader + "S,I,2024-12-14,90,2024-12-01\nS,I,2024-12-14,10,2024-12-01\n"
	assert.Contains(t, complaint(t, open(t, "sources: [{feed: fees, file: f-*.csv, repeats: sum}]", files{"f-1.csv": lines, "f-2.csv": lines})), "count them twice")
}

func TestFilesThatOnlyAddAreNotTakenForSnapshots(t *testing.T) {
	const marks = "student_id,term,meeting,status\n"
	for name, c := range map[string][3]string{
		"a file a term":    {"enrolment", rosterHeader + each(5, "#,FA,enrolled\n"), rosterHeader + each(3, "#,SP,enrolled\n")},
		"a growing export": {"enrolment", rosterHeader + each(3, "#,FA,enrolled\n#,FA,enrolled\n"), rosterHeader + each(5, "#,FA,enrolled\n")},
		"two campuses":     {"enrolment", rosterHeader + each(5, "#,FA,enrolled\n"), rosterHeader + "S0,FA,enrolled\n" + each(5, "T#,FA,enrolled\n")},
		"a rolling window": {"attendance", marks + "S,FA,1,present\nS,FA,2,present\nS,FA,3,absent\n", marks + "S,FA,2,present\nS,FA,3,absent\nS,FA,4,late\n"},
		"student tables":   {"students", "student_id,group\nS,Law\nT,Art\n", "student_id,group\nS,Law\n"},
		"corrections": {
			"grades", "student_id,term,course,grade,time\nS,FA,X,F,2024-12-20\nS,FA,Y,A,2024-12-20\n", "student_id,term,course,grade,time\nS,FA,X,C,2025-01-05\n",
		},
	} {
		assert.NoError(t, open(t, "sources: [{file: x*.csv, feed: "+c[0]+"}]", files{"x1.csv": c[1], "x2.csv": c[2]}).Check(t.Context()), name)
	}
}
