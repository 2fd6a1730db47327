package report

import (
	"fmt"
	"hash/crc32"
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"termrisk/evaluation"
	"termrisk/simulate"
	"termrisk/student"
)

// wordsOf is the text of some of a page.
func wordsOf(page string) string {
	return html.UnescapeString(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(page, ""))
}

func firstScreen(page string) string {
	_, body, _ := strings.Cut(page, "<header>")
	header, _, _ := strings.Cut(body, "</header>")
	return wordsOf(header)
}

func lot(row *student.Row, among uint32) uint32 {
	return crc32.ChecksumIEEE([]byte(row.Student)) % among
}

func TestRandomProgrammesAreNotAccused(t *testing.T) {
	table, options := college(t, simulate.Options{Students: 2500, Seed: 5})
	for i := range table.Rows {
		table.Rows[i].Group = fmt.Sprint("Programme ", lot(&table.Rows[i], 50))
	}
	opening := firstScreen(written(t, table, options))
	assert.NotContains(t, opening, "Programme")
	assert.Contains(t, opening, "No group's students are clearly flagged more often than the rest.")
	assert.Regexp(t, `In \d+ of the 52 groups there are too few leavers to tell`, opening)
	assert.Regexp(t, `the 15% at highest risk \(about 1\d\d students a term\)`, opening)
}

func TestWhatGoesWithAGroupIsNamed(t *testing.T) {
	table, options := college(t, simulate.Options{Students: 2500, Seed: 6})
	sex, campus := table.Rules.FindAttribute("sex"), table.Rules.FindAttribute("commute_minutes")
	table.Rules.Attributes[sex].Label = "route of entry"
	table.Rules.Attributes[campus] = student.Attribute{Name: "site", Label: "teaching site", Type: student.Category, Domain: student.Academic}
	leaves := map[string]bool{}
	for _, row := range table.Rows {
		leaves[row.Student] = leaves[row.Student] || row.Outcome.Departed()
	}
	for i := range table.Rows {
		row := &table.Rows[i]
		site, route := "Town", "school"
		if leaves[row.Student] && lot(row, 3) > 0 || lot(row, 20) == 0 {
			site, route = "Harbour", "access course"
		}
		row.Group, row.Attributes[campus], row.Attributes[sex].Text = site, student.Value{Text: site}, route
	}
	options.Folds = 2 // a backtest would read the records again
	page := written(t, table, options)
	assert.Regexp(t, `Students are flagged more often than the rest if their route of entry is “access course” \(\d+% against [\d.]+%\)`, firstScreen(page))
	assert.Contains(t, firstScreen(page), "Leavers are missed more often than the rest if their route of entry is “school”")
	for _, want := range []string{
		"Who is flagged more often?", "Whose leavers are missed more often?",
		"The ranking leans most on teaching site.", "teaching site: “Harbour” against “Town”",
	} {
		assert.Contains(t, wordsOf(page), want)
	}
	assert.Regexp(t, `1 (3 10|10 100) Odds ratio`, wordsOf(page), "the axis has marks above 1")
	assert.NotContains(t, wordsOf(page), "sex")
}

func TestAFewLeaversAreNotMadeIntoRates(t *testing.T) {
	table, options := college(t, simulate.Options{Students: 150, Intakes: 1, Seed: 7})
	page := written(t, table, options)
	assert.Contains(t, firstScreen(page), "too few leavers to say whether the flags find them")
	assert.Contains(t, firstScreen(page), "There are too few leavers to say whether they are missed more often")
	assert.NotRegexp(t, `would have reached|at random would|AUC|leans most|Missed that term`, wordsOf(page))
}

// resultWith has the model's scorecard and then the yardsticks', each given by its catch rate, known to 2 points.
func resultWith(model float64, yardsticks map[string]float64) *evaluation.Result {
	about := func(x float64) evaluation.Estimate {
		return evaluation.Estimate{Value: x, Low: x - 0.02, High: x + 0.02}
	}
	card := func(name string, caught float64) evaluation.Scorecard {
		return evaluation.Scorecard{Name: name, Metrics: map[string]evaluation.Estimate{
			"catch_rate": about(caught), "catch_rate_gap": about(model - caught), "auc": about(0.7), "observed_over_expected": about(0.95),
		}}
	}
	r := &evaluation.Result{Departures: 500, Scorecards: []evaluation.Scorecard{card("logistic", model)}}
	for name, caught := range yardsticks {
		r.Scorecards = append(r.Scorecards, card(name, caught))
	}
	return r
}

func TestTheAnswerSaysWhenASimplerWayDoesBetter(t *testing.T) {
	answer := func(snapshot float64) string {
		yardsticks := map[string]float64{evaluation.Random: 0.3, evaluation.LowestGPA: 0.35, evaluation.RefreshedSnapshot: snapshot, evaluation.Oracle: 0.9}
		return EvaluationSummary(resultWith(0.45, yardsticks)).Paragraphs[0]
	}
	assert.Contains(t, answer(0.5), "the refreshed snapshot beats the model")
	assert.Contains(t, answer(0.44), "the model is not clearly better than the refreshed snapshot")
	assert.NotRegexp(t, "beats|not clearly", answer(0.4))
}

func TestTheAnswerGivesTheSwingBetweenTerms(t *testing.T) {
	r := resultWith(0.45, map[string]float64{evaluation.Random: 0.3})
	for departures, ratio := range map[int]float64{3: 0.2, 140: 0.72, 160: 0.95, 197: 1.24} {
		r.Scorecards[0].ByTerm = append(r.Scorecards[0].ByTerm, evaluation.TermAUC{Departures: departures, ObservedOverExpected: evaluation.Estimate{Value: ratio}})
	}
	assert.Equal(t, "For every 100 departures that the model expected, there were 95. In single terms there were from 72 to 124.", EvaluationSummary(r).Paragraphs[1])
}
