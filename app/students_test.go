package app_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/internal/testbed"
	"termrisk/live/admin"
	"termrisk/scoring"
	"termrisk/student"
)

// collegeWithStudentTable has its attributes only there, and a quarter of its students leave each year.
func collegeWithStudentTable(t *testing.T) *testbed.College {
	var students, enrolment strings.Builder
	for n := range 180 {
		fmt.Fprintf(&students, "s%d,g%d,%d,%t\n", n, n%3, n%4+n%7, n%5 == 0)
		for term := n % 5; term <= min(n%5+n%4, 5); term++ {
			fmt.Fprintf(&enrolment, "s%d,T%d,enrolled\n", n, term)
		}
	}
	dir := t.TempDir()
	for name, text := range map[string]string{
		"termrisk.yaml": testbed.YearlyCollege,
		"students.csv":  "student_id,group,marks,carer\n" + students.String() + "applicant,g0,1,true\n",
		"enrolment.csv": "student_id,term,status\n" + enrolment.String(),
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return testbed.OpenCollege(t, dir)
}

func TestTheServiceReadsTheStudentTableAsAFolderDoes(t *testing.T) {
	t.Parallel()
	college := collegeWithStudentTable(t)
	model := college.Fit(scoring.DefaultKind)
	b := testbed.New(t, college.YAML)
	b.Serve(model)
	b.Publish(college)
	b.OpenTerm("T5", true)
	before := b.Hear()
	before.RequireScoredAs(college, model, "T5")

	b.Send(b.Config.Topics.Of(student.Students), `{"student_id":"card-9","group":"merged"}`, `{"student_id":"s14","marks":0}`, `{"marks":1}`)
	b.Settle()
	b.Do(func(ctx context.Context, a *admin.Admin) error {
		if _, err := a.Merge(ctx, "card-9", "s9"); err != nil {
			return err
		}
		_, err := a.Erase(ctx, "applicant")
		return err
	})
	assert.EqualValues(t, 1, b.Settle().Rejected)
	after := b.Hear()
	assert.Equal(t, "merged", after.Scores["s9"].Group)
	assert.Greater(t, after.Scores["s14"].Hazard, before.Scores["s14"].Hazard)
	exported := b.Export()
	assert.NotContains(t, exported.File("students.csv"), "applicant")
	assert.Contains(t, exported.File("students.csv"), "\ns9,,merged,,3,false\n")
}
