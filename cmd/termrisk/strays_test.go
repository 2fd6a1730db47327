package main

import (
	"fmt"
	"maps"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/internal/testbed"
	"termrisk/simulate"
	"termrisk/student"
)

func TestStraysBeforeTheFirstTermAreHarmless(t *testing.T) {
	college := testbed.Simulated(t, simulate.Options{Students: 600, Seed: 1, Intakes: 3, Totals: true})
	oldTerms := "terms:\n"
	var records []string
	var lines string
	for year := 2018; year <= 2021; year++ {
		oldTerms += fmt.Sprintf("  - {id: Y%d, starts: %[1]d-08-26}\n", year)
		for n := range 2*(year-2018) + 1 {
			id, term := fmt.Sprint("stray", year, n), fmt.Sprint("Y", year)
			records = append(records, testbed.Status(id, term, "enrolled"))
			lines += id + "," + term + ",,enrolled,,,,,,,\n"
		}
	}
	files := map[string]string{
		"termrisk.yaml": strings.Replace(college.YAML, "terms:\n", oldTerms, 1),
		"enrolment.csv": regexp.MustCompile(`(?m)^(S(?:[^,]*,){5})\d+`).ReplaceAllString(college.File("enrolment.csv"), "$1"), // no term_index
	}
	for _, feed := range student.FeedsWithCovariates() {
		files[feed.String()+".csv"] = college.File(feed.String() + ".csv")
	}
	strayed := maps.Clone(files)
	strayed["enrolment.csv"] += lines
	clean, dirty := writeFolder(t, files), writeFolder(t, strayed)
	model := fitted(t, clean)

	t.Run("table", func(t *testing.T) {
		table := run(t, "table", "--data", dirty).stdout
		assert.True(t, run(t, "table", "--data", clean).stdout == regexp.MustCompile(`(?m)^stray.*\n`).ReplaceAllString(table, ""))
	})
	t.Run("fit and score", func(t *testing.T) {
		want := run(t, "score", "--data", clean, "--model", model, "--term", newTerm).stdout
		assert.True(t, want == run(t, "score", "--data", dirty, "--model", model, "--term", newTerm).stdout)
		assert.True(t, want == run(t, "score", "--data", dirty, "--model", fitted(t, dirty), "--term", newTerm).stdout)
	})
	t.Run("the service", func(t *testing.T) {
		o := operate(t, clean, "--model", model)
		o.Publish(testbed.OpenCollege(t, clean))
		o.run("open-term", newTerm)
		before := o.Hear()
		o.Send(o.Config.Topics.Of(student.Enrolment), records...)
		o.Settle()
		after := o.Hear()
		require.Equal(t, len(before.Changes), len(after.Changes))
		assert.Equal(t, before.Scores, after.Scores)
		assert.True(t, run(t, "table", "--data", dirty).stdout == o.run("table").stdout)
	})
}
