package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/internal/testbed"
	"termrisk/scoring"
	"termrisk/simulate"
	"termrisk/student"
)

type rowFilter = func(feed student.Feed, cell func(column string) string) bool

// The simulated college's last two terms.
const lastTerm, newTerm = "2024-FA", "2025-SP"

// thinned keeps, of one feed's rows in some terms, the first few of each student and term.
func thinned(of student.Feed, few int, terms ...string) rowFilter {
	seen := map[string]int{}
	return func(feed student.Feed, cell func(string) string) bool {
		if feed != of || !slices.Contains(terms, cell("term")) {
			return true
		}
		key := cell("student_id") + cell("term")
		seen[key]++
		return seen[key] <= few
	}
}

func fitted(t *testing.T, dir string) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "model.json")
	run(t, "fit", "--data", dir, "--out", path)
	return path
}

// withoutLoads copies a model file as the first release would have written it.
func withoutLoads(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	loads := regexp.MustCompile(`(?s),\n  "loads": \{.*?\n  \}`)
	dir := writeFolder(t, map[string]string{"model.json": loads.ReplaceAllString(string(text), "")})
	return filepath.Join(dir, "model.json")
}

func warnings(t *testing.T, c *testbed.College, model, term string) string {
	t.Helper()
	return run(t, "score", "--data", c.Dir, "--model", model, "--term", term).stderr
}

func TestABadLoadIsHeldAndScoreAndPreviewSaySo(t *testing.T) {
	college := testbed.Simulated(t, simulate.Options{Students: 600, Seed: 1, Intakes: 3})
	model := fitted(t, college.Dir)
	oldModel := withoutLoads(t, model)
	assert.Empty(t, warnings(t, college, model, newTerm))
	assert.Empty(t, warnings(t, college, oldModel, newTerm))

	presences := func(feed student.Feed, cell func(string) string) bool {
		return feed != student.Attendance || cell("term") != lastTerm || cell("status") != "absent"
	}
	fewRegistered := func(feed student.Feed, cell func(string) string) bool {
		return feed != student.Enrolment || cell("term") != newTerm || cell("student_id") < "S0000150"
	}
	for name, test := range map[string]struct {
		keep        rowFilter
		model, rule string
		detail      string
	}{
		"presences only":          {presences, oldModel, "presences_only", "set attendance.records to presences"},
		"one grade of four":       {thinned(student.Grades, 1, lastTerm), model, "partial_grades", "against 14.0 credits at this time of year"},
		"two grades of four":      {thinned(student.Grades, 2, lastTerm), model, "partial_grades", "has 7.0 credits for a student last term"},
		"one grade, an old model": {thinned(student.Grades, 1, lastTerm), oldModel, "partial_grades", "against 14.0 credits in earlier terms"},
		"one meeting of twenty":   {thinned(student.Attendance, 1, lastTerm), model, "partial_attendance", "against about 20 meetings"},
		"half of the meetings":    {thinned(student.Attendance, 10, lastTerm), model, "partial_attendance", "has about 10 meetings"},
		"under half registered":   {fewRegistered, model, "small_roster", "is under half of the"},
	} {
		t.Run(name, func(t *testing.T) {
			bad := college.Where(test.keep)
			o := operate(t, bad.Dir, "--model", test.model)
			o.Publish(bad)
			held := o.OpenTerm(newTerm, false)
			require.EqualValues(t, "held", held.Status)
			assert.True(t, strings.HasSuffix(held.ID, "-held-"+test.rule), held.ID)
			assert.Contains(t, held.Detail, test.detail)
			assert.Empty(t, o.Hear().Changes)

			warning := "Warning: " + held.Detail + ", so the service would hold this run.\n"
			assert.Equal(t, warning, warnings(t, bad, test.model, newTerm))
			assert.Contains(t, o.run("preview", newTerm, "--show", "changes").stderr, warning)
		})
	}
}

func TestAHeldRunGoesAheadWhenTheOtherGradesArrive(t *testing.T) {
	college := testbed.Simulated(t, simulate.Options{Students: 300, Seed: 1, Intakes: 3, Totals: true})
	model := college.Fit(scoring.DefaultKind)
	bed := testbed.New(t, college.YAML)
	bed.Serve(model)
	bed.Publish(college.Where(thinned(student.Grades, 1, lastTerm)))
	require.EqualValues(t, "held", bed.OpenTerm(newTerm, false).Status)
	bed.Publish(college)
	require.EqualValues(t, "completed", bed.OpenTerm(newTerm, false).Status)
	bed.Settle()
	bed.Hear().RequireScoredAs(college, model, newTerm)
}

func TestALightSeasonIsNotAPartialLoad(t *testing.T) {
	college := testbed.Simulated(t, simulate.Options{Students: 600, Seed: 1, Intakes: 3})
	autumns := []string{"2022-FA", "2023-FA", lastTerm}
	seasonal := college.Where(thinned(student.Grades, 1, autumns...)).Where(thinned(student.Attendance, 5, autumns...))
	model := fitted(t, seasonal.Dir)
	for _, term := range []string{lastTerm, newTerm} {
		assert.Empty(t, warnings(t, seasonal, model, term))
		assert.Empty(t, warnings(t, seasonal, withoutLoads(t, model), term))
	}
	// Half of a heavy season is more than all of a light one.
	halved := seasonal.Where(thinned(student.Grades, 2, "2024-SP"))
	assert.Contains(t, warnings(t, halved, model, lastTerm), "has 7.0 credits for a student last term, against 14.0")
}

func TestAFeedThatLeavesMeetingsOutCanBePartialToo(t *testing.T) {
	college := testbed.Simulated(t, simulate.Options{Students: 600, Seed: 1, Intakes: 3})
	for records, leftOut := range map[string]string{"presences": "absent", "absences": "present"} {
		declared := *college
		declared.YAML += fmt.Sprintf("attendance: {records: %s, scheduled: 20}\n", records)
		whole := declared.Where(func(feed student.Feed, cell func(string) string) bool {
			return feed != student.Attendance || cell("status") != leftOut
		})
		model := fitted(t, whole.Dir)
		assert.Empty(t, warnings(t, whole, model, newTerm))
		partial := whole.Where(thinned(student.Attendance, 1, lastTerm))
		assert.Contains(t, warnings(t, partial, model, newTerm), "the attendance feed has "+records)
	}
}

func TestNoRealTermLooksPartlyLoaded(t *testing.T) {
	for name, fits := range map[string][]string{
		"midfield": {"1989-SP", "1990-SP", "2007-SP"},
		"oulad":    {"2013B-3", "2013B-9", "2013J-9", "2014B-9"},
		"teachers": {"Y06"},
	} {
		college := testbed.OpenCollege(t, publicData(t, name))
		table, err := college.Table(t.Context())
		require.NoError(t, err)
		require.Zero(t, table.FirstTerm)
		calendar := table.Rules.Calendar
		for _, through := range fits {
			model, err := scoring.FitTable(t.Context(), table, calendar.Find(through), scoring.FitOptions{Kind: scoring.DefaultKind})
			require.NoError(t, err)
			oldModel := *model
			oldModel.Training.Loads = nil
			for term := range calendar.Terms {
				rows := table.Select(func(row *student.Row) bool { return row.Term == term && row.OnRoster })
				roster := model.ScoreRoster(student.BoundaryOf(term), rows)
				for _, m := range []*scoring.Model{model, &oldModel} {
					for _, hold := range m.Plan(college.Config.Policy, roster, college.Now).Holds {
						assert.NotRegexp(t, "^(partial|presences)", string(hold.Rule), "%s through %s, in %s: %s", name, through, calendar.Terms[term].ID, hold.Detail)
					}
				}
			}
		}
	}
}
