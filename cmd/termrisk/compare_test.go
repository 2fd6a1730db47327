package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCompare(t *testing.T) {
	dir := smallSimulation(t)
	compare := func(args ...string) result { return run(t, append([]string{"compare", "--data", dir}, args...)...) }

	t.Run("recommends the simplest kind where the truth is additive", func(t *testing.T) {
		r := compare("--kinds", "tree,linear-time,logistic,boosted")
		assert.Contains(t, r.stderr, "Recommended: logistic.")
		lines := r.rows(t)
		require.Len(t, lines, 4)
		for i, line := range lines {
			assert.Less(t, number(t, line["low"]), number(t, line["auc"]))
			assert.Less(t, number(t, line["auc"]), number(t, line["high"]))
			assert.LessOrEqual(t, number(t, line["auc"]), number(t, lines[max(i-1, 0)]["auc"]))
			assert.Equal(t, line["kind"] == "linear-time", line["verdict"] == "yardstick")
		}
	})
	t.Run("agrees with evaluate", func(t *testing.T) {
		var c struct {
			Through string `json:"fitted_through"`
		}
		require.NoError(t, json.Unmarshal([]byte(compare("--kinds", "cox", "--json").stdout), &c))
		theirs := run(t, "evaluate", "--data", dir, "--kind", "cox", "--through", c.Through).rows(t)
		for _, line := range compare("--kinds", "cox", "--show", "metrics").rows(t) {
			line["model"] = line["kind"]
			if line["metric"] != "auc_gap" {
				delete(line, "kind")
				assert.Contains(t, theirs, line)
			}
		}
	})
	t.Run("knows less at entry", func(t *testing.T) {
		assert.Less(t, number(t, compare("--kinds", "cox", "--entry-only").rows(t)[0]["auc"]), number(t, compare("--kinds", "cox").rows(t)[0]["auc"]))
	})
	t.Run("ranks within each level", func(t *testing.T) {
		var levels []string
		for _, line := range compare("--kinds", "logistic", "--by", "first_generation").rows(t) {
			levels = append(levels, line["level"])
		}
		assert.Equal(t, []string{"(all)", "false", "true"}, levels)
	})
	t.Run("names a bad argument", func(t *testing.T) {
		for flag, problem := range map[string]string{"--kinds": `kind "x" is unknown`, "--by": `field "x" is unknown`, "--through": `term "x" is not declared`} {
			assert.ErrorContains(t, try(t, "compare", "--data", dir, flag, "x").err, problem)
		}
	})
	t.Run("is a section of the report", func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "report.html")
		for kinds, shown := range map[string]bool{"logistic,tree": true, "none": false} {
			run(t, "report", "--data", dir, "--out", path, "--compare", kinds)
			page, err := os.ReadFile(path)
			require.NoError(t, err)
			assert.Equal(t, shown, bytes.Contains(page, []byte("Recommended: logistic.")))
		}
	})
}
