package testbed

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/stretchr/testify/require"

	"termrisk/events"
	"termrisk/scoring"
	"termrisk/student"
)

// YearlyCollege is a configuration with a long past, for tests of what outlasts a term.
const YearlyCollege = `
terms:
  - {id: T0, starts: 2015-09-01}
  - {id: T1, starts: 2016-09-01}
  - {id: T2, starts: 2017-09-01}
  - {id: T3, starts: 2018-09-01}
  - {id: T4, starts: 2019-09-01}
  - {id: T5, starts: 2020-09-01}
attributes:
  marks: {type: number, domain: academic}
  carer: {type: boolean, domain: social}
`

// EnrolIntakes has twelve students enter in each term of YearlyCollege and stay for one to four, but
// for T0's, who stay for one or two.
func (b *Bed) EnrolIntakes(through int) {
	var records []string
	for entry := range through + 1 {
		for n := range 12 {
			stay := 1 + n%4
			if entry == 0 {
				stay = 1 + n%2
			} else if entry == 1 && n == 0 {
				stay = 5
			}
			for term := entry; term < min(entry+stay, through+1); term++ {
				records = append(records, fmt.Sprintf(`{"student_id":"s%d-%d","term":"T%d","status":"enrolled","marks":%d}`, entry, n, term, (n*7+entry)%11))
			}
		}
	}
	b.Send(b.Config.Topics.Of(student.Enrolment), records...)
}

// ServeYears serves YearlyCollege with a model fitted on its own records, and opens every term from T1 in turn.
func (b *Bed) ServeYears() *Replica {
	b.t.Helper()
	replica := b.Serve(nil)
	b.EnrolIntakes(5)
	b.PushFittedModel(5)
	for term := 1; term <= 5; term++ {
		require.Equal(b.t, events.Completed, b.OpenTerm(fmt.Sprint("T", term), false).Status)
	}
	return replica
}

// PushFittedModel fits the default model on the live state up to a term, and activates it.
func (b *Bed) PushFittedModel(through int) {
	b.t.Helper()
	b.Settle()
	ctx, d := b.t.Context(), b.Deployment()
	table, _, err := d.Reader.Table(ctx, time.Now())
	require.NoError(b.t, err)
	model, err := scoring.FitTable(ctx, table, through, scoring.FitOptions{Kind: scoring.DefaultKind})
	require.NoError(b.t, err)
	require.NoError(b.t, d.Admin.PushModel(ctx, model, true))
}

// Rows returns the live table's rows, less those of terms that retention has thinned.
func (b *Bed) Rows() []student.Row {
	b.t.Helper()
	table, firstWholeTerm, err := b.Deployment().Reader.Table(b.t.Context(), time.Now())
	require.NoError(b.t, err)
	table.DropBefore(firstWholeTerm)
	return table.Rows
}

// DescribeRows writes rows out in a fixed order, for comparing.
func DescribeRows(rows []student.Row) (lines []string) {
	for _, row := range rows {
		lines = append(lines, fmt.Sprint(row.Student, " ", row.Term, row.Index, row.Outcome, row.OnRoster, " ", row.Group, row.Covariates, row.Attributes))
	}
	slices.Sort(lines)
	return lines
}

// Export exports the live state into a new folder.
func (b *Bed) Export() *College {
	b.t.Helper()
	dir := filepath.Join(b.t.TempDir(), "out")
	configuration, err := os.ReadFile(b.ConfigPath)
	require.NoError(b.t, err)
	_, err = b.Deployment().Exporter.Export(b.t.Context(), dir, configuration)
	require.NoError(b.t, err)
	return OpenCollege(b.t, dir)
}
