package main

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/internal/testbed"
	"termrisk/live/query"
	"termrisk/scoring"
	"termrisk/simulate"
	"termrisk/student"
)

func TestAnEarlyLookAgesEveryonesInvoicesToToday(t *testing.T) {
	yaml := strings.Replace(testbed.SmallCollege, "[gpa]", "[months_in_arrears]", 1)
	bed := testbed.New(t, strings.Replace(yaml, "25%", "100%", 1))
	var rows []*student.Row
	for i := range 200 {
		row := &student.Row{Student: fmt.Sprint(i), Index: 2, Outcome: student.Stayed}
		row.Covariates[student.MonthsInArrears] = float64(i%2) / 2
		if i%8 == 0 || i%4 == 1 || i%8 == 3 {
			row.Outcome = student.Left
		}
		rows = append(rows, row)
	}
	model, err := scoring.Fit(t.Context(), bed.Config.Rules, rows, scoring.FitOptions{Kind: scoring.DefaultKind})
	require.NoError(t, err)
	bed.Serve(model)

	// Today is 1 May, and T1 starts on 24 August.
	now := time.Date(2020, 5, 1, 12, 0, 0, 0, time.UTC)
	for id, due := range map[string]string{"assumed": "05-31", "registered": "05-31", "assumed late": "04-01", "registered late": "04-01"} {
		bed.Send(bed.Config.Topics.Of(student.Fees), fmt.Sprintf(`{"student_id":%q,"invoice":"a","due_date":"2020-%s","outstanding":900}`, id, due))
		bed.Send(bed.Config.Topics.Of(student.Enrolment), testbed.Status(id, "T0", "enrolled"))
		if strings.HasPrefix(id, "registered") {
			bed.Send(bed.Config.Topics.Of(student.Enrolment), testbed.Status(id, "T1", "enrolled"))
		}
	}
	arrears := func(assume bool) map[string]any {
		options := query.PreviewOptions{Moment: student.BoundaryOf(1), AssumeEnrolled: assume, Now: now}
		preview, err := bed.Deployment().Reader.Preview(t.Context(), options)
		require.NoError(t, err)
		months := map[string]any{}
		for _, change := range preview.Run.Changes {
			months[change.Student] = nil
			if len(change.Reasons) > 0 && change.Reasons[0].Name == "months_in_arrears" {
				months[change.Student] = change.Reasons[0].Value
			}
		}
		return months
	}
	assert.Equal(t, map[string]any{"assumed": nil, "registered": nil, "assumed late": 1.0, "registered late": 1.0}, arrears(true))
	assert.Equal(t, map[string]any{"registered": 85.0 / 30, "registered late": 145.0 / 30}, arrears(false), "as open-term would")
}

func TestAPreviewHasTheRunsPreviousHazards(t *testing.T) {
	college := testbed.Simulated(t, simulate.Options{Students: 300, Seed: 1, Intakes: 3, Totals: true})
	o := operate(t, college.Dir, "--model", fitted(t, college.Dir))
	isLate := func(feed student.Feed, cell func(string) string) bool {
		return feed == student.Grades && cell("term") == "2023-FA" && cell("student_id") < "S0000030"
	}
	o.Publish(college.Where(func(feed student.Feed, cell func(string) string) bool { return !isLate(feed, cell) }))
	o.run("open-term", "2024-SP", "--force")
	o.Publish(college.Where(isLate)) // so that some students' last score is not the boundary's
	o.Settle()

	foretold := map[string]string{}
	for _, row := range o.run("preview", lastTerm, "--show", "changes").rows(t) {
		foretold[row["student_id"]] = row["previous_hazard"]
	}
	o.run("open-term", lastTerm)
	var continuing, entrants int
	for _, change := range o.Hear().Changes {
		switch {
		case change.Term != lastTerm || change.Change != "raised":
		case change.PreviousHazard == nil:
			entrants++
			assert.Empty(t, foretold[change.Student])
		default:
			continuing++
			assert.InDelta(t, *change.PreviousHazard, number(t, foretold[change.Student]), 1e-9)
		}
	}
	assert.Positive(t, continuing)
	assert.Positive(t, entrants)
}
