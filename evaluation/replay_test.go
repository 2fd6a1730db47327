package evaluation_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/config"
	"termrisk/dataset"
	"termrisk/evaluation"
	"termrisk/scoring"
	"termrisk/student"
)

// registry is a college's dated records, of which a table can be made as of any day.
type registry struct {
	*rand.Rand
	t       *testing.T
	terms   int
	records []datedRecord
}

type datedRecord struct {
	file, line string
	time       time.Time
}

var registryHeaders = map[string]string{
	"enrolment": "student_id,term,time,status,term_index,marks,hold,deleted",
	"grades":    "student_id,term,time,course,grade",
	"fees":      "student_id,term,time,invoice,due_date,outstanding",
}

func newRegistry(t *testing.T, seed uint64, terms int) *registry {
	return &registry{Rand: rand.New(rand.NewPCG(seed, 1)), t: t, terms: terms}
}

func startOf(term int) time.Time {
	return time.Date(2005, time.Month(1+6*term), 10, 0, 0, 0, 0, time.UTC)
}

// add dates a record some days into its term. What would come after the last term's first month is not there yet.
func (r *registry) add(file string, id, term, day int, format string, values ...any) {
	at := startOf(term).AddDate(0, 0, day)
	if term < r.terms && at.Before(startOf(r.terms-1).AddDate(0, 1, 0)) {
		line := fmt.Sprintf("S%d,T%d,%s,", id, term, at.Format(time.RFC3339)) + fmt.Sprintf(format, values...)
		r.records = append(r.records, datedRecord{file, line, at})
	}
}

func (r *registry) status(id, term, day int, status string) {
	r.add("enrolment", id, term, day, "%s,,,,", status)
}

func (r *registry) tableOn(today time.Time) *student.Table {
	yaml := "grades: {numeric: {min: 0, max: 4, pass: 1}}\ngraduates: false\ncovariates: [gpa, gpa_change, terms_away, months_in_arrears]\n" +
		"attributes: {marks: {type: number, domain: academic}, hold: {type: boolean, domain: economic}}\nterms:\n"
	for term := range r.terms {
		yaml += fmt.Sprintf("  - {id: T%d, starts: %s}\n", term, startOf(term).Format(time.DateOnly))
	}
	cfg, err := config.Parse([]byte(yaml))
	require.NoError(r.t, err)
	dir := r.t.TempDir()
	for file, header := range registryHeaders {
		lines := []string{header}
		for _, record := range r.records {
			if record.file == file && !record.time.After(today) {
				lines = append(lines, record.line)
			}
		}
		require.NoError(r.t, os.WriteFile(filepath.Join(dir, file+".csv"), []byte(strings.Join(lines, "\n")+"\n"), 0o600))
	}
	table, err := (&dataset.Folder{Dir: dir, Config: cfg, Now: today}).Table(r.t.Context())
	require.NoError(r.t, err)
	return table
}

func (r *registry) table() *student.Table { return r.tableOn(startOf(r.terms)) }

// addUntidyStudent adds one whose records come early and late, and are corrected years on.
func (r *registry) addUntidyStudent(id int) {
	statuses := []string{"enrolled", "leave", "withdrawn", "transferred", "graduated", "deceased"}
	for term := r.IntN(r.terms); term < r.terms && r.IntN(8) > 0; term++ {
		if r.IntN(6) == 0 {
			r.status(id, term, -20, "leave")
			continue
		}
		r.add("enrolment", id, term, r.IntN(40)-30, "enrolled,,%d,,", r.IntN(10))
		r.add("grades", id, term, 120+r.IntN(80), "C,%d", r.IntN(5))
		r.add("fees", id, term, 0, "I%d,%s,%d", term, startOf(term).Format(time.DateOnly), 500*r.IntN(2))
		for late := 20 + r.IntN(200); r.IntN(5) == 0; late += 1 + r.IntN(400) {
			switch r.IntN(6) {
			case 0:
				r.add("enrolment", id, term, late, ",,,,true")
			case 1:
				r.add("enrolment", id, term, late, "enrolled,%d,,true,", 1+r.IntN(4))
			default:
				r.status(id, term, late, statuses[r.IntN(len(statuses))])
			}
		}
	}
}

func describe(rows []*student.Row) (lines []string) {
	for _, row := range rows {
		lines = append(lines, fmt.Sprint(row.Student, " ", row.Term, row.Index, row.Outcome, row.OnRoster, row.Continuing, row.Covariates, row.Attributes))
	}
	return lines
}

func TestABacktestFitsOnJustWhatWasOnRecordAtEachTerm(t *testing.T) {
	for seed := range uint64(5) {
		r := newRegistry(t, seed, 10)
		for id := range 600 {
			r.addUntidyStudent(id)
		}
		table := r.table()
		options := evaluation.Options{Policy: scoring.Policy{Capacity: scoring.HeadCount(5)}, Refits: r.terms}
		heldOut, err := evaluation.HoldOut(t.Context(), table, options)
		require.NoError(t, err)
		tested := evaluation.Split(heldOut.Sample, evaluation.TermOf)
		require.GreaterOrEqual(t, len(tested), 2)
		for _, part := range tested {
			then := r.tableOn(startOf(part.Key))
			require.Equal(t, describe(then.ToFit(math.MaxInt)), describe(table.KnownAt(part.Key)), "seed %d, term %d", seed, part.Key)

			model, err := scoring.FitTable(t.Context(), then, math.MaxInt, scoring.FitOptions{Kind: scoring.DefaultKind})
			require.NoError(t, err)
			for i, hazard := range model.Hazards(heldOut.Rows) {
				if heldOut.Rows[i].Term == part.Key {
					require.Equal(t, hazard, heldOut.Hazards[i])
				}
			}
		}
	}
}

func TestWhatIsFilledInLateGivesNoKindTheOutcome(t *testing.T) {
	r := newRegistry(t, 1, 6)
	for id := range 900 {
		leaves := false
		for term := r.IntN(r.terms - 1); term < r.terms && !leaves; term++ {
			r.add("enrolment", id, term, -10, "enrolled,,%d,,", r.IntN(10))
			r.add("grades", id, term, 150, "C,%d", r.IntN(5))
			if leaves = r.IntN(4) == 0; leaves {
				r.add("enrolment", id, term, 90, "enrolled,,,true,")
			}
		}
	}
	table := r.table()
	for _, kind := range scoring.Kinds {
		options := evaluation.Options{Policy: scoring.Policy{Capacity: scoring.HeadCount(5)}, Fit: scoring.FitOptions{Kind: kind.Name}, Refits: 1}
		heldOut, err := evaluation.HoldOut(t.Context(), table, options)
		require.NoError(t, err, kind.Name)
		assert.InDelta(t, 0.5, heldOut.Value(heldOut.AUC(heldOut.Hazards)), 0.06, kind.Name) // three standard errors
	}
}

// In each term 4% leave outright, 4% take three terms of leave and then withdraw, and 3% take one and come back.
func TestLeavesThatEndInLeavingDoNotLowerTheHazards(t *testing.T) {
	const trueHazard = 0.08
	r := newRegistry(t, 1, 12)
	for id := range 6000 {
		entry := id % r.terms
		for term, isHere := entry, true; isHere && term < r.terms; term++ {
			r.status(id, term, -10, "enrolled")
			switch lot := r.IntN(100); {
			case lot < 4:
				isHere = false
			case lot < 8:
				for away := 1; away <= 3; away++ {
					r.status(id, term+away, -10, "leave")
				}
				r.status(id, term+4, -10, "withdrawn")
				isHere = false
			case lot < 11:
				term++
				r.status(id, term, -10, "leave")
			}
		}
	}
	table := r.table()
	heldOut, err := evaluation.HoldOut(t.Context(), table, evaluation.Options{Policy: scoring.Policy{Capacity: scoring.HeadCount(5)}})
	require.NoError(t, err)
	assert.InDelta(t, 1, heldOut.Value(heldOut.ObservedOverExpected(heldOut.Hazards)), 0.1)
	assert.InEpsilon(t, trueHazard, float64(heldOut.Departures())/float64(len(heldOut.Rows)), 0.1, "no tested term lacks its leavers")

	model, err := scoring.FitTable(t.Context(), table, math.MaxInt, scoring.FitOptions{Kind: scoring.DefaultKind})
	require.NoError(t, err)
	assert.InEpsilon(t, trueHazard, float64(model.Training.Departures)/float64(model.Training.Rows), 0.05)
}

func TestEnrolmentThatIsDatedByItsExportCannotBeReplayed(t *testing.T) {
	r := newRegistry(t, 1, 8)
	exported := startOf(r.terms - 1)
	for id := range 800 {
		for term := id % r.terms; term < r.terms && r.IntN(5) > 0; term++ {
			r.status(id, term, int(exported.Sub(startOf(term)).Hours()/24), "enrolled")
		}
	}
	_, err := evaluation.HoldOut(t.Context(), r.table(), evaluation.Options{})
	assert.ErrorContains(t, err, "If time holds export dates, remove it")
}

// Hardly anyone leaves in their second term. A projection learns that from the past, and Weibull's curve cannot.
func TestASurvivalKindIsJudgedByItsOwnCurve(t *testing.T) {
	r := newRegistry(t, 1, 9)
	for id := range 2000 {
		for index, hazard := range []float64{0.3, 0.02, 0.4} {
			r.add("enrolment", id, id%r.terms+index, -10, "enrolled,%d,,,", index+1)
			if r.Float64() < hazard {
				break
			}
		}
	}
	table := r.table()
	secondHazardOf := func(kind string) float64 {
		options := evaluation.Options{Policy: scoring.Policy{Capacity: scoring.HeadCount(5)}, Fit: scoring.FitOptions{Kind: kind}, Through: "T3"}
		heldOut, err := evaluation.HoldOut(t.Context(), table, options)
		require.NoError(t, err)
		result, err := heldOut.Evaluate(t.Context(), 3, 0)
		require.NoError(t, err)
		return 1 - result.Survival[1].Predicted/result.Survival[0].Predicted
	}
	assert.Less(t, secondHazardOf("logistic"), 0.05)
	assert.Greater(t, secondHazardOf("weibull"), 0.15)
}
