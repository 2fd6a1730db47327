package scoring_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"termrisk/scoring"
	"termrisk/scoring/model"
	"termrisk/student"
)

func namesOf(reasons []scoring.Reason) (names []string) {
	for _, reason := range reasons {
		names = append(names, reason.Name)
	}
	return names
}

func sentencesOf(m *scoring.Model, row *student.Row) (sentences []string) {
	for _, reason := range m.NewScorer().Reasons(row, false) {
		sentences = append(sentences, reason.Sentence)
	}
	return sentences
}

func troubledRow() *student.Row {
	row := newRow("troubled", 2)
	row.Continuing = true
	row.Covariates[student.GPA] = 1
	row.Covariates[student.MonthsInArrears] = 4
	row.Attributes[commute] = numberValue(59)
	return row
}

func TestReasonsAreTheInputsThatRaiseRiskMost(t *testing.T) {
	m := plantedCollege(t, 2000).fit(t, scoring.DefaultKind)
	reasons := m.NewScorer().Reasons(troubledRow(), false)
	require.Equal(t, []string{"gpa", "months_in_arrears"}, namesOf(reasons), "the grade covariates are one reason, and the commute is none")
	assert.Equal(t, 1.0, reasons[0].Value.Number)
	assert.InDelta(t, 1.2*1.6, reasons[0].Effect, 0.3)
	assert.Equal(t, []string{"GPA was 1.0 last term; the average is 2.6.", "Fees are 4 months overdue."}, sentencesOf(m, troubledRow()))
	assert.Equal(t, []string{"gpa", "months_in_arrears", "tie"}, namesOf(m.NewScorer().Reasons(troubledRow(), true)))
}

func TestDomainsAddUpToTheRiskAboveTheAverageStudent(t *testing.T) {
	c := plantedCollege(t, 500)
	m := c.fit(t, "logistic")
	for _, row := range c.test[:50] {
		above := model.Logit(m.NewScorer().Hazard(row)) - model.Logit(m.Learnt.Hazard(row.Index, m.Averages[row.Index]))
		domains := m.NewScorer().Domains(row)
		require.InDelta(t, above, floats.Sum(domains[:]), 1e-9)
	}
}

func TestADomainsShareMovesOnlyWithItsOwnInputs(t *testing.T) {
	c := plantedCollege(t, 500)
	for _, kind := range []string{"logistic", "pem-snn"} {
		scorer := c.fit(t, kind).NewScorer()
		row := troubledRow()
		domains := scorer.Domains(row)
		assert.True(t, domains[0] > domains[1] && domains[0] > domains[2] && min(domains[1], domains[2]) > 0, "%s: %v", kind, domains)
		for _, gpa := range []float64{1.5, 2, 2.5, 3, 3.5} {
			row.Covariates[student.GPA] = gpa
			moved := scorer.Domains(row)
			assert.Less(t, moved[0], domains[0], kind)
			assert.InDeltaSlice(t, domains[1:], moved[1:], 1e-9, kind)
		}
	}
}

const spokenRules = `
seasons: false
grades: {numeric: {min: 0, max: 4, pass: 1}}
covariates: [attendance, gpa, gpa_change, cumulative_gpa, months_in_arrears, terms_away]
attributes:
  maths: {type: number, domain: academic, label: the maths test}
  reading: {type: number, domain: academic}
  entry_rank: {type: number, domain: academic}
  part_time: {type: boolean, domain: academic, label: part-time study}
  campus: {type: category, domain: academic}
  fee_hold: {type: boolean, domain: economic, shown: true, label: a fee hold}
  postcode_band: {type: number, domain: economic}
  carer: {type: boolean, domain: social}
`

// The places of spokenRules' attributes.
const (
	maths = iota
	reading
	entryRank
	partTime
	campus
	feeHold
	postcodeBand
	carer
)

// soundRow has everything on the good side.
func soundRow(index int) *student.Row {
	row := newRow("sound", index)
	row.Continuing = index > 1
	row.Attributes = []student.Value{
		maths: numberValue(700), reading: numberValue(700), entryRank: numberValue(1), partTime: numberValue(0),
		campus: textValue("Town"), feeHold: numberValue(0), postcodeBand: numberValue(9), carer: numberValue(0),
	}
	for covariate, value := range map[student.Covariate]float64{
		student.AttendanceRate: 0.95, student.GPA: 3.6, student.GPAChange: 0.5, student.CumulativeGPA: 3.6, student.MonthsInArrears: 0,
	} {
		row.Covariates[covariate] = math.NaN()
		if row.Continuing {
			row.Covariates[covariate] = value
		}
	}
	row.Covariates[student.TermsAway] = 0
	return row
}

// spokenCollege sets traps for reasons. Beside maths, good reading adds risk; so does a rise in marks, beside
// the GPA; a term without a GPA is the worst sign; and being a carer multiplies the effect of absence.
func spokenCollege(t *testing.T, students int) college {
	random := rand.New(rand.NewPCG(15, 1))
	chance := func(p float64) float64 { return math.Floor(random.Float64() + p) }
	var rows []*student.Row
	for s := range students {
		ability := random.NormFloat64()
		a := []student.Value{
			maths: numberValue(math.Round(550 + 80*ability)), reading: numberValue(math.Round(550 + 70*ability + 30*random.NormFloat64())),
			entryRank: numberValue(random.NormFloat64()), partTime: numberValue(chance(0.2)), campus: textValue([]string{"Town", "Town", "Coast"}[s%3]),
			feeHold: numberValue(chance(0.1)), postcodeBand: numberValue(float64(1 + random.IntN(10))), carer: numberValue(chance(0.3)),
		}
		own := -2.6 - (0.012*(a[maths].Number-550) - 0.006*(a[reading].Number-550)) - 0.4*a[entryRank].Number + 0.7*a[partTime].Number +
			0.6*float64(s%3/2) + 0.8*a[feeHold].Number - 0.1*(a[postcodeBand].Number-5) + 0.5*a[carer].Number
		if random.IntN(8) == 0 {
			a[maths], a[reading] = student.NoValue(), student.NoValue()
			own += 0.7
		}
		for index := 1; index <= 4; index++ {
			row := soundRow(index)
			row.Student, row.Term, row.Attributes = fmt.Sprintf("s%05d", s), s%5+index, a
			logit := own + 0.9
			if c := &row.Covariates; row.Continuing {
				c[student.AttendanceRate] = 0.56 + 0.44*random.Float64()
				c[student.GPA] = 2.7 + 0.5*random.NormFloat64()
				c[student.GPAChange] = 0.5 * random.NormFloat64()
				c[student.CumulativeGPA] = 2.7 + 0.4*random.NormFloat64()
				c[student.MonthsInArrears] = 4 * chance(0.2) * random.Float64()
				c[student.TermsAway] = chance(0.1)
				logit = own - (2+3*a[carer].Number)*(c[student.AttendanceRate]-0.78) - (c[student.GPA] - 2.7) + 0.5*c[student.GPAChange] +
					0.3*c[student.MonthsInArrears] + 1.5*c[student.TermsAway]
				if random.IntN(12) == 0 {
					c[student.GPA], c[student.GPAChange] = math.NaN(), math.NaN()
					logit += 1.5
				}
			}
			rows = append(rows, row)
			if random.Float64() < model.Sigmoid(logit) {
				row.Outcome = student.Left
				break
			}
		}
	}
	return college{rulesOf(t, spokenRules), rows, rows}
}

// withoutLeanings reads a model as if from a file of the first release.
func withoutLeanings(t *testing.T, m *scoring.Model) *scoring.Model {
	text, err := m.Marshal()
	require.NoError(t, err)
	older := regexp.MustCompile(`,\s*"leaning": ?\{[^}]*\}`).ReplaceAll(text, nil)
	require.Less(t, len(older), len(text))
	m, err = scoring.Unmarshal(older, m.Rules())
	require.NoError(t, err)
	return m
}

func TestReasonsCanBeReadAloud(t *testing.T) {
	m := spokenCollege(t, 6000).fit(t, scoring.DefaultKind)
	type values = map[student.Covariate]float64
	type attributes = map[int]student.Value
	none := math.NaN()
	for _, c := range []struct {
		index      int
		covariates values
		attributes attributes
		want       string
	}{
		{2, values{student.AttendanceRate: 0.204}, nil, "Attended 20% of classes last term; most students attend 78%."},
		{2, values{student.MonthsInArrears: 8.87}, nil, "Fees are 9 months overdue."},
		{2, values{student.MonthsInArrears: 1.2}, nil, "Fees are 1 month overdue."},
		{2, values{student.MonthsInArrears: 0.8}, nil, "Fees are overdue by less than a month."},
		{2, values{student.GPA: none, student.GPAChange: none, student.CumulativeGPA: 4}, nil, "There is no record of last term's GPA."},
		{2, values{student.GPAChange: 2}, attributes{reading: numberValue(800)}, "The estimate rests on the record as a whole."},
		{1, nil, nil, "New this term, so there is no earlier term to go on."},
		{2, nil, attributes{entryRank: numberValue(-1.64)}, "Well below most students on entry rank."},
		{2, nil, attributes{entryRank: numberValue(-0.4)}, "Below average on entry rank."},
		{2, nil, attributes{maths: numberValue(400)}, "The maths test is 400; the average is 55#."},
		{2, nil, attributes{maths: student.NoValue(), reading: student.NoValue()}, "There is no record of the maths test or reading."},
		{2, nil, attributes{partTime: numberValue(1)}, "Marked yes for part-time study; such students leave more often."},
		{2, nil, attributes{feeHold: numberValue(1)}, "Marked yes for a fee hold; such students leave more often."},
		{2, nil, attributes{campus: textValue("Coast")}, "Campus is Coast; such students leave more often."},
		{ // the weakest can be acted on, and takes the place of a stronger one that cannot
			2, values{student.AttendanceRate: 0.7, student.TermsAway: 2}, attributes{feeHold: numberValue(1), maths: numberValue(300)},
			"Attended 70% of classes last term; most students attend 78%. The maths test is 300; the average is 55#. Back after 2 terms away.",
		},
	} {
		row := soundRow(c.index)
		for covariate, value := range c.covariates {
			row.Covariates[covariate] = value
		}
		for at, value := range c.attributes {
			row.Attributes[at] = value
		}
		want := "^" + strings.ReplaceAll(regexp.QuoteMeta(c.want), "#", `\d`) + "$"
		assert.Regexp(t, want, strings.Join(sentencesOf(m, row), " "))
	}

	meanings := ""
	for _, effect := range m.Effects() {
		meanings += effect.Sentence + "\n"
	}
	assert.Contains(t, meanings, "a yes for part-time study multiplies")
	assert.Contains(t, meanings, "having no record of the maths test multiplies")
}

func TestAnOlderFileCitesWhatItsModelCountsAsRisk(t *testing.T) {
	c := spokenCollege(t, 3000)
	for _, row := range c.train { // maths drifts, so that those in later terms have less of it than entrants
		row.Attributes = slices.Clone(row.Attributes)
		row.Attributes[maths].Number -= 20 * float64(row.Index)
	}
	m := withoutLeanings(t, c.fit(t, "logistic"))
	row := soundRow(2)
	row.Attributes[reading] = numberValue(500)
	assert.Equal(t, []string{"term_index"}, namesOf(m.NewScorer().Reasons(row, false)))
	row.Attributes[maths] = numberValue(300)
	assert.Equal(t, []string{"maths"}, namesOf(m.NewScorer().Reasons(row, false)))
}

func TestAnAbsentAttributeIsTheLastResort(t *testing.T) {
	m := spokenCollege(t, 3000).fit(t, "logistic")
	row := soundRow(2)
	row.Attributes[maths], row.Attributes[reading] = student.NoValue(), student.NoValue()
	row.Covariates[student.MonthsInArrears] = 3
	assert.Equal(t, []string{"Fees are 3 months overdue."}, sentencesOf(m, row))
	assert.Contains(t, notesOf(m), "The model uses a private attribute.")
}

func TestEveryCovariateHasItsSentence(t *testing.T) {
	want := map[student.Covariate]struct {
		own, usual float64
		sentence   string
	}{
		student.AttendanceRate:   {0.5, 0.784, "Attended 50% of classes last term; most students attend 78%."},
		student.RecentAttendance: {0.5, 0.784, "Attended 50% of classes over recent terms; most students attend 78%."},
		student.GPA:              {41.3, 68.8, "GPA was 41 last term; the average is 69."},
		student.GPAChange:        {-0.84, 0, "GPA fell by 0.8 points last term."},
		student.CumulativeGPA:    {2, 2.94, "Cumulative GPA is 2.0; the average is 2.9."},
		student.Credits:          {1, 14.2, "Took 1 credit last term; the average is 14 credits."},
		student.PassRate:         {0.4, 0.9, "Passed 40% of the credits taken last term; the average is 90%."},
		student.DFWCount:         {2, 0.4, "Had 2 low, failed or withdrawn grades last term."},
		student.EarlierCredits:   {21, 44.6, "Has taken 21 credits so far; the average by now is 45 credits."},
		student.MeanTermCredits:  {7.5, 14, "Usually takes 7.5 credits a term; the average is 14 credits."},
		student.CreditsChange:    {-6, 0, "Took 6 credits fewer last term than the term before."},
		student.TermsSinceGrade:  {2, 0.1, "Has had no grade for 2 terms."},
		student.MonthsInArrears:  {2.4, 0.3, "Fees are 2 months overdue."},
		student.TermsAway:        {1, 0.1, "Back after 1 term away."},
		student.TotalTermsAway:   {3, 0.1, "Has been away for 3 terms in all."},
	}
	for covariate := range student.CovariateCount {
		if c := want[covariate]; covariate != student.FirstTermMonth { // which has no bad side
			assert.Equal(t, c.sentence, covariate.Wording().Reason(c.own, c.usual), covariate)
		}
	}
	assert.Empty(t, student.GPAChange.Wording().Reason(0.1, 0.4), "a rise, though less than the usual one")
	assert.Empty(t, student.GPA.Wording().Reason(2.68, 2.71), "the same once rounded")
}

// isBad knows the bad side of everything in spokenCollege that may be a reason.
func isBad(reason scoring.Reason, allowance float64) bool {
	x := reason.Value.Number
	return map[string]bool{
		"attendance": x < 0.785*allowance, "gpa": x < 2.72*allowance,
		"gpa_change": x < 0, "cumulative_gpa": x < 2.72*allowance, "months_in_arrears": x > 0, "terms_away": x > 0,
		"maths": x < 565*allowance, "reading": x < 565*allowance, "entry_rank": x < 0.15,
		"part_time": x == 1, "campus": reason.Value.Text == "Coast", "fee_hold": x == 1,
	}[reason.Name]
}

func TestNoKindCitesAGoodValueOrTellsOfAPrivateOne(t *testing.T) {
	c := spokenCollege(t, 1200)
	small := spokenCollege(t, 200)
	for _, kind := range scoring.Kinds {
		if kind.Yardstick {
			continue
		}
		t.Run(kind.Name, func(t *testing.T) {
			if kind.Name != "logistic" && kind.Name != "boosted" {
				requireSoundReasons(t, small.fit(t, kind.Name), c.test[:150], 1.08)
				return
			}
			m := c.fit(t, kind.Name)
			requireSoundReasons(t, m, c.test, 1)
		})
	}
}

// requireSoundReasons allows a value to be some times the true average, which a small sample misses.
func requireSoundReasons(t *testing.T, m *scoring.Model, rows []*student.Row, allowance float64) {
	scorer := m.NewScorer()
	for _, row := range rows {
		reasons := scorer.Reasons(row, false)
		require.NotEmpty(t, reasons)
		for _, reason := range reasons {
			require.GreaterOrEqual(t, reason.Effect, 0.0)
			require.Regexp(t, `^[A-Z][^_]*\.$`, reason.Sentence)
			switch {
			case reason.Name == "term_index":
				require.Equal(t, !row.Continuing, strings.HasPrefix(reason.Sentence, "New"))
			case reason.Value.Missing():
				require.Contains(t, reason.Sentence, "There is no record of")
				require.True(t, row.Continuing || reason.Name == "maths", "a new student has no last term to lack")
			default:
				require.True(t, isBad(reason, allowance), "%+v", reason)
			}
		}

		twin := *row
		twin.Attributes = slices.Clone(row.Attributes)
		twin.Attributes[postcodeBand] = student.NoValue()
		twin.Attributes[carer] = numberValue(1 - row.Attributes[carer].Number)
		require.Equal(t, fmt.Sprint(reasons), fmt.Sprint(scorer.Reasons(&twin, false)))
		require.Nil(t, scorer.PublicDomains(row))
	}
}
