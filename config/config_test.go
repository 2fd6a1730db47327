package config_test

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/config"
	"termrisk/student"
)

const calendar = "terms: [{id: 2024-FA, starts: 2024-08-26}, {id: 2025-SP, starts: 2025-01-13}]\n"

func parse(t *testing.T, text string) *config.Config {
	t.Helper()
	cfg, err := config.Parse([]byte(calendar + text))
	require.NoError(t, err)
	return cfg
}

func gradeSource(fields string) string {
	return "sources:\n- {feed: grades, topic: t, fields: {student_id: a, course: c, " + fields + "}}"
}

func attendanceSource(status string) string {
	return "sources:\n- {feed: attendance, topic: t, fields: {student_id: a, term: b, meeting: c, status: " + status + "}}"
}

// Each text follows the calendar, which is line 1.
var badConfigurations = [][2]string{
	{"colour: red", `line 2: unknown key "colour"`},
	{"kafka:\n  topics: {grade: x}", `line 3: unknown key "grade"`},
	{"kafka:\n  topics: {grades: [x]}", "line 3"},
	{"kafka:\n  topics:\n    fees: x\n    fees: y", "line 5"},
	{"flags: {brake: soon}", "line 2: flags.brake must be off, or have a share"},
	{"flags: {brake: {changes: 0}}", "line 2: flags.brake's changes must be a whole number"},
	{"flags: {brake: {count: 5}}", `line 2: unknown key "count"`},
	{"kafka:\n  broker: x", `line 3: unknown key "broker"`},
	{"grades:\n  numeric: {min: 0, max: 4, pas: 1}", `line 3: unknown key "pas"`},
	{"grades:\n  letters:\n    A: {point: 4}", `line 4: unknown key "point"`},
	{"attributes:\n  age: {type: number, domian: social}", `line 3: unknown key "domian"`},
	{"attributes:\n  age: {<<: {typ: number}}", `line 3: unknown key "typ"`},
	{"sources:\n- {feed: grades, topic: t, filter: x}", `line 3: unknown key "filter"`},
	{gradeSource("term: b, mark: d"), `line 3: unknown key "mark"; the fields of grades are`},
	{gradeSource("term: b, grade: {form: d}"), `line 3: unknown key "form"`},
	{gradeSource("term: b, grade: {from: d, lookup: {path: x}}"), `line 3: unknown key "path"`},
	{"timezone: Mars/Olympus", "line 2: timezone"},
	{"timezone: Local", "line 2: timezone"},
	{"census_days: 14.5", "line 2: expected a whole number"},
	{"census_days: soon", "line 2: expected a whole number"},
	{"census_days: 1\ncensus_days: 2", "line 3"},
	{"---\nflags: {capacity: 5}", "line 2: a second document"},
	{"flags:\n\tcapacity: 5", "line 3 is indented with a tab"},
	{"covariates: [gpa, height]", `line 2: covariate "height" is unknown`},
	{"attributes: {gpa: {type: number, domain: academic}}", "line 2: attribute gpa has the name of a built-in"},
	{"attributes: {age: {type: number}}", "line 2: attribute age needs a domain"},
	{"grades: {preset: france}", "line 2: grades.preset must be one of us, india, uk, germany"},
	{"grades: {numeric: {min: 5, max: 1, pass: 4}}", "add best: low"},
	{"grades: {numeric: {min: 0, max: 100, bands: {A: 90}}}", "line 2: grades.numeric.bands needs a band that starts at min"},
	{"grades: {numeric: {min: 0, max: 100, bands: {Z: 0}}}", "names Z"},
	{"grades: {letters: {a: 4, A: 3}}", "listed twice"},
	{"grades: {letters: {A: }}", "grade A needs points"},
	{"grades: {letters: {A: .nan}}", "out of range"},
	{"grades: {retakes: first}", "line 2: grades.retakes must be one of all, latest, best"},
	{"attendance: {scheduled: 100}", "line 2: attendance.scheduled and complete_terms need"},
	{"attendance: {records: absences, scheduled: {2030-FA: 100}}", `line 2: term "2030-FA" is not declared`},
	{"fees: {floor: -1}", "line 2: fees.floor"},
	{"files: {dates: european}", "line 2: dates must be one of auto, day_first, month_first"},
	{"files: {encoding: klingon}", "line 2: encoding"},
	{"aliases: {a: b, b: a}", "line 2: aliases go round in a circle"},
	{"aliases: no-such-file.csv", "line 2: open"},
	{"schema_registry: {url: 'https://me:SECRET@registry'}", "must not hold a login"},
	{"redis: SECRET", "line 2: expected keys with values"},
	{"sources:\n- {feed: grades}", "line 3: a source needs a feed, and a topic or a file"},
	{"sources:\n- {feed: grades, topic: campus.risk.scores}", "one of termrisk's own"},
	{"sources:\n- {feed: grades, file: ../grades.csv}", "inside the data folder"},
	{gradeSource("term: b"), "line 3: a source of grades needs grade"},
	{gradeSource("term: {from: b, values: {2248: 2024-FALL}}, grade: d"), `line 3: term "2024-FALL" is not declared`},
	{gradeSource("term: b, grade: {from: d, value: A}"), "exactly one of"},
	{gradeSource("term: b, grade: {from: d, values: {X: Z}}"), `line 3: grade "Z" is unknown`},
	{attendanceSource("{from: d, values: {P: here}}"), "line 3: status must be one of present, late, absent, excused"},
	{attendanceSource("{from: d, values: {P: present}, otherwise: absent}"), "status takes no otherwise"},
	{attendanceSource("{from: d, values: {A: absent, T: late}}"), "set attendance.records to absences"},
	{attendanceSource("{value: present}"), "set attendance.records to presences"},
}

func TestABadConfigurationNamesItsLineAndCause(t *testing.T) {
	for _, c := range badConfigurations {
		_, err := config.Parse([]byte(calendar + c[0]))
		if assert.ErrorContains(t, err, c[1], c[0]) {
			assert.NotContains(t, err.Error(), "SECRET")
		}
	}
	for terms, says := range map[string]string{
		"": "no terms are declared",
		"terms:\n- {id: B, starts: 2025-01-13}\n- {id: A, starts: 2024-08-26}": "line 3: term A must start after B",
		"terms:\n- {id: a, starts: 2024-08-26}\n- {id: A, starts: 2025-01-13}": "line 3: term A is declared twice",
		"terms:\n- {id: A, starts: 26/08/2024}":                                "line 2: term A needs starts",
		"terms:\n- {id: A, starts: 2024-08-26, ends: 2024-12-20}":              `line 2: unknown key "ends"`,
	} {
		_, err := config.Parse([]byte(terms))
		assert.ErrorContains(t, err, says)
	}
}

func TestDefaultsAndVariables(t *testing.T) {
	t.Setenv("TERMRISK_NAMESPACE", "north")
	t.Setenv("TERMRISK_SCHEMA_REGISTRY_URL", "http://registry:8081")
	cfg := parse(t, "namespace: south")
	assert.Equal(t, "north.grades", cfg.Topics.Of(student.Grades))
	assert.Equal(t, "http://registry:8081", cfg.SchemaRegistry.URL)
	assert.Equal(t, 14, cfg.Rules.Calendar.CensusDays)
	assert.Equal(t, student.DefaultCovariates(), cfg.Rules.Covariates)
}

func TestGradeScales(t *testing.T) {
	none, refused := math.NaN(), -1.0
	for _, c := range []struct {
		grades, mark string
		points       float64
		passed       bool
	}{
		{"{}", "d-", 0.7, true}, {"{}", "W", none, false}, {"{}", "3", refused, false},
		{"{preset: india}", "P", 4, true}, {"{preset: india}", "Ab", 0, false}, {"{letters: india}", "A+", 9, true},
		{"{preset: uk}", "40", 40, true}, {"{preset: uk}", "39.5", 39.5, false}, {"{preset: uk}", "A", refused, false},
		{"{preset: germany}", "4.0", 4, true}, {"{preset: germany}", "4.3", 4.3, false}, {"{preset: germany}", "0.7", refused, false},
		{"{preset: germany, letters: {NE: 5}}", "NE", 5, false},
		{"{preset: us, letters: {WF: 0}}", "B", 3, true}, {"{letters: {WF: 0}}", "B", refused, false},
		{"{numeric: {min: 18, max: 30, pass: 18}, letters: {30L: 31}}", "30l", 31, true},
		{"{numeric: {min: 0, max: 4, pass: 1}}", "A", 4, true},
		{"{numeric: {min: 0, max: 100, pass: 50}}", "A", refused, false}, {"{numeric: {min: 0, max: 100, pass: 50}}", "S", none, true},
		{"{numeric: {min: 0, max: 100, bands: {F: 0, A: 90, B: 80}}}", "89.9", 3, true},
	} {
		grade, err := parse(t, "grades: "+c.grades).Rules.Scale.Read(c.mark)
		if c.points == refused {
			assert.Error(t, err, c)
		} else if assert.NoError(t, err, c) {
			assert.InDelta(t, c.points, grade.Points, 0, c)
			assert.Equal(t, c.passed, grade.Passed, c)
		}
	}
}

func TestAliasesFollowChainsAndKeepTheirZeros(t *testing.T) {
	cfg := parse(t, "aliases: {007: card-7, card-7: S7, S7: S7}")
	assert.Equal(t, []string{"S7", "S7", "7"}, []string{cfg.CanonicalID("007"), cfg.CanonicalID("S7"), cfg.CanonicalID("7")})

	dir := t.TempDir()
	load := func(table string) (*config.Config, error) {
		require.NoError(t, os.WriteFile(filepath.Join(dir, "ids.csv"), []byte(table), 0o600))
		require.NoError(t, os.WriteFile(filepath.Join(dir, "termrisk.yaml"), []byte(calendar+"aliases: ids.csv"), 0o600))
		return config.Load(filepath.Join(dir, "termrisk.yaml"))
	}
	cfg, err := load("Student ID;Alias\nS7;007\n")
	require.NoError(t, err)
	assert.Equal(t, "S7", cfg.CanonicalID("007"))
	_, err = load("student_id,alias\nS7,007\nS8,007\n")
	assert.ErrorContains(t, err, "ids.csv, line 3: an earlier row has the same alias and another student_id")
}

func FuzzParse(f *testing.F) {
	for _, c := range badConfigurations {
		f.Add(calendar + c[0])
	}
	f.Add(calendar + "attributes: &a {<<: *a}")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "/") {
			t.Skip("it could name a table outside this folder")
		}
		if cfg, err := config.Parse([]byte(text)); err == nil {
			require.NotEmpty(t, cfg.Rules.Calendar.Terms)
		}
	})
}

func TestTheBrakesLimitIsTheLargerOfACountAndAShare(t *testing.T) {
	for text, limits := range map[string][2]int{
		"":                    {50, 300},
		"flags: {brake: on}":  {50, 300},
		"flags: {brake: 80}":  {80, 300},
		"flags: {brake: 10%}": {50, 100},
		"flags: {brake: {changes: 5, share: 1%}}": {5, 10},
	} {
		brake := parse(t, text).Brake
		assert.False(t, brake.Off, text)
		assert.Equal(t, limits, [2]int{brake.Limit(100), brake.Limit(1000)}, text)
	}
	assert.True(t, parse(t, "flags: {brake: off}").Brake.Off)
	assert.True(t, parse(t, "flags: {brake: false}").Brake.Off)
}
