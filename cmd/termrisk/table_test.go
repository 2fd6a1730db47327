package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const calendar = `
graduates: false
terms:
  - {id: T0, starts: 2019-08-26}
  - {id: T1, starts: 2020-01-13}
  - {id: T2, starts: 2020-08-24}
  - {id: T3, starts: 2021-01-11}
  - {id: SU, starts: 2021-06-01, optional: true}
  - {id: T4, starts: 2021-08-23}
  - {id: T5, starts: 2022-01-10}
  - {id: T6, starts: 2022-08-22}
`

// rowsOf runs table on one student, s, among others who are enrolled from T0 to T5. Each feed is
// its header and then its rows, less student_id, with spaces between them. It returns some columns of s's rows.
func rowsOf(t *testing.T, settings string, feeds map[string]string, columns ...string) string {
	t.Helper()
	files := map[string]string{"termrisk.yaml": calendar + settings}
	for feed, text := range feeds {
		lines := strings.Fields(text)
		text = "student_id," + lines[0] + "\n"
		for _, line := range lines[1:] {
			text += "s," + line + strings.Repeat(",", strings.Count(lines[0], ",")-strings.Count(line, ",")) + "\n"
		}
		for other := 0; feed == "enrolment" && other < 6*20; other++ {
			text += fmt.Sprintf("other%d,T%d,enrolled%s\n", other/6, other%6, strings.Repeat(",", strings.Count(lines[0], ",")-1))
		}
		files[feed+".csv"] = text
	}
	var rows []string
	for _, row := range run(t, "table", "--data", writeFolder(t, files)).rows(t) {
		if cells := []string{row["term"]}; row["student_id"] == "s" {
			for _, column := range columns {
				cells = append(cells, row[column])
			}
			rows = append(rows, strings.Join(cells, ","))
		}
	}
	return strings.Join(rows, " ")
}

func TestRowsIndexesAndOutcomes(t *testing.T) {
	for name, c := range map[string]struct{ enrolment, grades, want string }{
		"vanishing is leaving":                   {"T1,enrolled T2,enrolled", "", "T1,1,stayed T2,2,left"},
		"the newest term is censored":            {"T4,enrolled T5,enrolled", "", "T4,1,stayed T5,2,"},
		"even if it has an exit":                 {"T5,enrolled T5,withdrawn", "", "T5,1,"},
		"there from the start, index unknown":    {"T0,enrolled T1,enrolled", "", "T0,,stayed T1,,left"},
		"on leave at the start, index unknown":   {"T0,leave T1,enrolled", "", "T1,,left"},
		"a given index is counted on from":       {"T0,enrolled T1,enrolled,,6 T2,enrolled", "", "T0,,stayed T1,6,stayed T2,7,left"},
		"skipping a summer is not leaving":       {"T3,enrolled T4,enrolled", "", "T3,1,stayed T4,2,left"},
		"a summer has no row":                    {"T3,enrolled SU,enrolled", "", "T3,1,left"},
		"graduating in the summer":               {"T3,enrolled SU,graduated", "", "T3,1,graduated"},
		"back from leave":                        {"T1,enrolled T2,leave T3,leave T4,enrolled", "", "T1,1,stayed T4,2,left"},
		"a leave that is still running":          {"T3,enrolled T4,leave T5,leave", "", "T3,1,"},
		"never back from leave":                  {"T1,enrolled T2,leave", "", "T1,1,left"},
		"an exit from leave":                     {"T1,enrolled T2,leave T3,transferred", "", "T1,1,transferred"},
		"who comes back gets rows again":         {"T1,enrolled T3,enrolled T4,enrolled", "", "T1,1,left T3,2,stayed T4,3,left"},
		"a first exit is a row":                  {"T1,withdrawn", "", "T1,1,left"},
		"an exit without a trace is not":         {"T1,enrolled T2,transferred", "", "T1,1,transferred"},
		"an enrolled record is a trace":          {"T1,enrolled T2,enrolled T2,transferred", "", "T1,1,stayed T2,2,transferred"},
		"so is a grade":                          {"T1,enrolled T2,deceased", "T2,C,W", "T1,1,stayed T2,2,deceased"},
		"but not a retracted record":             {"T1,enrolled T2,enrolled T2,,,,true T2,transferred", "", "T1,1,transferred"},
		"an exit dated before the term":          {"T1,enrolled T2,enrolled,2020-07-01T00:00:00Z T2,withdrawn,2020-08-01T00:00:00Z", "", "T1,1,left"},
		"the later time wins, in any order":      {"T1,withdrawn,2020-03-01T00:00:00Z T1,enrolled,2020-01-01T00:00:00Z T2,enrolled", "", "T1,1,left T2,2,left"},
		"an undated row is the newest":           {"T1,enrolled T1,withdrawn,2020-03-01T00:00:00Z T2,enrolled", "", "T1,1,stayed T2,2,left"},
		"an exit long after is still the reason": {"T1,enrolled T4,graduated", "", "T1,1,graduated"},
	} {
		t.Run(name, func(t *testing.T) {
			feeds := map[string]string{"enrolment": "term,status,time,term_index,deleted " + c.enrolment, "grades": "term,course,grade " + c.grades}
			require.Equal(t, c.want, rowsOf(t, "files: {repeats: last}", feeds, "term_index", "outcome"))
		})
	}
}

func TestCovariates(t *testing.T) {
	const (
		all        = "covariates: [attendance, gpa, gpa_change, cumulative_gpa, credits, pass_rate, dfw_count, months_in_arrears, terms_away]"
		grades     = "term,course,grade,credits,time,deleted "
		attendance = "term,course,meeting,status,attended,scheduled "
		fees       = "term,months_in_arrears,invoice,due_date,outstanding,time "
	)
	for name, c := range map[string]struct{ feed, records, columns, want string }{
		"terms away count required terms": {"grades", grades, "terms_away", "T1,0 T2,0 T4,1"},
		"gpa is weighted, and lags":       {"grades", grades + "T1,A,A,3 T1,B,C,1 T2,A,B-", "gpa gpa_change", "T1,, T2,3.5, T4,2.7,-0.8"},
		"cumulative gpa has summers":      {"grades", grades + "T1,A,A T2,A,C SU,A,F,2 T4,A,F", "cumulative_gpa", "T1, T2,4 T4,1.5"},
		"marks without points":            {"grades", grades + "T1,A,P,2 T1,B,W T1,C,I,9 T1,D,D+ T2,A,AU", "gpa credits pass_rate dfw_count", "T1,,,, T2,1.3,4,0.75,2 T4,,,,"},
		"a retracted grade":               {"grades", grades + "T1,A,A T1,B,F T1,B,,,,true", "gpa", "T1, T2,4 T4,"},
		"a grade as it stood then": {
			"grades", grades + "T1,A,F,,2020-05-01T00:00:00Z T1,A,A,,2020-09-01T00:00:00Z", "gpa cumulative_gpa", "T1,, T2,0,0 T4,,4",
		},
		"late attends, excused is neither": {"attendance", attendance + "T1,A,1,present T1,A,2,late T1,A,3,excused T1,B,1,absent T1,B,2,absent", "attendance", "T1, T2,0.5 T4,"},
		"totals stand in for meetings": {
			"attendance", attendance + "T1,A,1,absent T1,A,,,3,3 T1,B,1,absent T2,A,,,1,1 T2,,,,1,10", "attendance", "T1, T2,0.75 T4,0.1",
		},
		"nothing scheduled is missing": {"attendance", attendance + "T1,A,1,excused T2,,,,0,0", "attendance", "T1, T2, T4,"},
		"last term's arrears":          {"fees", fees + "T1,2.5", "months_in_arrears", "T1, T2,2.5 T4,"},
		"the oldest invoice, as of then": {
			"fees", fees + ",,a,2020-06-25,9,2020-02-01T00:00:00Z ,,b,2020-07-25,9,2020-02-01T00:00:00Z " +
				",,a,2020-06-25,0,2020-09-01T00:00:00Z ,,b,2020-07-25,0,2020-09-01T00:00:00Z", "months_in_arrears", "T1, T2,2 T4,0",
		},
		"an undated invoice is hidden": {"fees", fees + ",,a,2020-06-25,9", "months_in_arrears", "T1, T2, T4,"},
	} {
		t.Run(name, func(t *testing.T) {
			feeds := map[string]string{"enrolment": "term,status T1,enrolled T2,enrolled T3,leave T4,enrolled", c.feed: c.records}
			require.Equal(t, c.want, rowsOf(t, all+"\ngrades: {blank_credits: 1}", feeds, strings.Fields(c.columns)...))
		})
	}
}

func TestAttributesCarryOnAsTheyWereKnown(t *testing.T) {
	const settings = "attributes: {hours: {type: number, domain: economic}, home: {type: category, domain: social}}"
	enrolment := `term,status,time,hours,home
		T1,enrolled,2020-01-20T00:00:00Z,5,city  T1,enrolled,2020-03-01T00:00:00Z,6
		T2,enrolled,2020-08-01T00:00:00Z         T2,enrolled,2020-10-01T00:00:00Z,40
		T3,enrolled,2021-01-01T00:00:00Z,,farm`
	require.Equal(t, "T1,5,city T2,6,city T3,40,farm", rowsOf(t, settings, map[string]string{"enrolment": enrolment}, "hours", "home"))
}

// cohort writes an enrolment file in which each term keeps the first so many students.
func cohort(sizes ...int) string {
	text := "student_id,term,status\n"
	for term, size := range sizes {
		for n := range size {
			text += fmt.Sprintf("s%d,T%d,enrolled\n", n, term)
		}
	}
	return text
}

func censoredTerms(t *testing.T, r result) map[string]bool {
	terms := map[string]bool{}
	for _, row := range r.rows(t) {
		if row["outcome"] == "" {
			terms[row["term"]] = true
		}
	}
	return terms
}

func TestATermIsSettledOnlyWhenItsRosterIsFinal(t *testing.T) {
	table := func(settings string, sizes ...int) result {
		return run(t, "table", "--data", writeFolder(t, map[string]string{"termrisk.yaml": settings, "enrolment.csv": cohort(sizes...)}))
	}
	require.Equal(t, map[string]bool{"T3": true}, censoredTerms(t, table(calendar, 100, 90, 81, 66)), "19% is within twice 10%")
	half := table(calendar, 100, 90, 81, 60)
	require.Equal(t, map[string]bool{"T2": true, "T3": true}, censoredTerms(t, half))
	require.Contains(t, half.stderr, "registration seems unfinished")

	require.Equal(t, map[string]bool{"T2": true, "T3": true, "T4": true}, censoredTerms(t, table(calendar, 200, 180, 162, 20, 1)), "two terms at once")

	recent := fmt.Sprintf("terms: [{id: T0, starts: 2020-01-13}, {id: T1, starts: %s}]\n", time.Now().AddDate(0, 0, -10).Format(time.DateOnly))
	require.Equal(t, map[string]bool{"T0": true, "T1": true}, censoredTerms(t, table(recent, 10, 9)))
	require.Equal(t, map[string]bool{"T1": true}, censoredTerms(t, table(recent+"census_days: 7", 10, 9)))
}

func TestFittingStopsOnDataThatWouldMislead(t *testing.T) {
	fit := func(files map[string]string) error {
		dir := writeFolder(t, files)
		err := try(t, "fit", "--data", dir, "--out", filepath.Join(dir, "model.json")).err
		if _, statErr := os.Stat(filepath.Join(dir, "model.json")); err != nil {
			require.Error(t, statErr)
		}
		return err
	}
	eightTerms := strings.Replace(calendar, "graduates: false", "", 1) + "  - {id: T7, starts: 2023-01-09}\n"
	enrolment := cohort(200, 180, 160, 140, 120, 100, 85, 70)
	require.ErrorContains(t, fit(map[string]string{"termrisk.yaml": eightTerms, "enrolment.csv": enrolment}), "nobody has graduated")

	dated := func(late func(n int) bool) map[string]string {
		grades := "student_id,term,course,grade,time\n"
		for n := range 180 {
			grades += fmt.Sprintf("s%d,T0,C,%c,%s\n", n, 'A'+n%3, map[bool]string{false: "2019-12-20T00:00:00Z", true: "2024-01-01T00:00:00Z"}[late(n)])
		}
		return map[string]string{"termrisk.yaml": eightTerms + "graduates: false", "enrolment.csv": enrolment, "grades.csv": grades}
	}
	require.NoError(t, fit(dated(func(n int) bool { return n%10 == 0 })))
	require.ErrorContains(t, fit(dated(func(int) bool { return true })), "dates hide 100% of the grades feed")
	require.ErrorContains(t, fit(dated(func(n int) bool { return n >= 160 })), "100% of the grades feed for leavers and 0% for stayers")
}

// No fact about term t or later, t's own enrolment record aside, may move a covariate of term t,
// whatever it is dated.
func TestNothingLeaksFromTheFuture(t *testing.T) {
	every := "covariates: [attendance, gpa, gpa_change, cumulative_gpa, credits, pass_rate, dfw_count, months_in_arrears, terms_away]\n" +
		"attributes: {hours: {type: number, domain: economic}}\nfiles: {repeats: last}"
	terms := []string{"T0", "T1", "T2", "T3", "SU", "T4", "T5"}
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		pick := func(words string) string {
			options := strings.Split(words, " ")
			return options[random.IntN(len(options))]
		}
		files := map[string]string{
			"termrisk.yaml": calendar + every, "enrolment.csv": "student_id,term,time,deleted,status,hours\n",
			"grades.csv": "student_id,term,time,deleted,course,grade\n", "attendance.csv": "student_id,term,time,deleted,meeting,status\n",
			"fees.csv": "student_id,term,time,deleted,months_in_arrears\n",
		}
		add := func(about []string, enrolmentAbout []string) {
			for range 150 {
				head := func(terms []string) string {
					return strings.Join([]string{pick("a b c d e f"), terms[random.IntN(len(terms))],
						pick(" 2019-01-01T00:00:00Z 2020-06-01T00:00:00Z 2021-03-01T00:00:00Z 2023-01-01T00:00:00Z"), pick("     true"), ""}, ",")
				}
				files["enrolment.csv"] += head(enrolmentAbout) + pick("enrolled enrolled enrolled leave withdrawn graduated") + "," + pick("  1 2 3") + "\n"
				files["grades.csv"] += head(about) + pick("X Y") + "," + pick("A B- D F W P") + "\n"
				files["attendance.csv"] += head(about) + pick("1 2 3") + "," + pick("present absent excused") + "\n"
				files["fees.csv"] += head(about) + pick("0 1 4") + "\n"
			}
		}
		at := []int{1, 2, 3, 5}[seed%4]
		covariates := func() map[string]map[string]string {
			rows := map[string]map[string]string{}
			for _, row := range run(t, "table", "--data", writeFolder(t, files)).rows(t) {
				if row["term"] == terms[at] {
					row["outcome"], row["departed"] = "", ""
					rows[row["student_id"]] = row
				}
			}
			return rows
		}
		add(terms, terms)
		for _, id := range strings.Fields("a b c d e f") {
			files["enrolment.csv"] += id + "," + terms[at] + ",,,enrolled,\n"
		}
		before := covariates()
		require.Len(t, before, 6)
		add(terms[at:], terms[at+1:])
		require.Equal(t, before, covariates(), "seed %d", seed)
	}
}

// The counts come from a separate implementation of the same definitions.
func TestTableOfPublicData(t *testing.T) {
	for name, want := range map[string]map[string]int{
		"midfield": {"": 5815, "stayed": 181851, "left": 32866, "graduated": 26907},
		"oulad":    {"": 2163, "stayed": 179763, "left": 7381, "graduated": 20278},
		"teachers": {"": 1734, "stayed": 22668, "left": 2207},
	} {
		counts := map[string]int{}
		for _, row := range run(t, "table", "--data", publicData(t, name)).rows(t) {
			counts[row["outcome"]]++
		}
		require.Equal(t, want, counts, name)
	}
}

func TestDataThatIsQuietlyAbsentIsPointedOut(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "college")
	model := filepath.Join(dir, "model.json")
	run(t, "simulate", "--students", "400", "--seed", "1", "--out", dir)
	run(t, "fit", "--data", dir, "--out", model)
	score := []string{"score", "--data", dir, "--model", model, "--term", "2024-FA"}
	require.Empty(t, run(t, score...).stderr)

	for file, column := range map[string]string{"enrolment.csv": "entry_marks", "fees.csv": "time"} {
		text, err := os.ReadFile(filepath.Join(dir, file))
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(dir, file), []byte(strings.Replace(string(text), column, "other", 1)), 0o600))
	}
	require.NoError(t, os.Remove(filepath.Join(dir, "grades.csv")))
	require.ErrorContains(t, try(t, score...).err, "time under fields", "an invoice's versions now have no order")
	settings, err := os.ReadFile(filepath.Join(dir, "termrisk.yaml"))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "termrisk.yaml"), append(settings, "files: {repeats: last}\n"...), 0o600))
	warnings := run(t, score...).stderr
	require.Contains(t, warnings, "the grades feed covers 0%")
	require.Contains(t, warnings, "the model uses entry_marks, and nobody")
	require.Contains(t, run(t, "table", "--data", dir).stderr, "because their invoices have no time")
}
