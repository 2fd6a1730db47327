package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/evaluation"
)

// simulateWithFlags writes a small college with this flags section, and returns its folder.
func simulateWithFlags(t *testing.T, flags string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "college")
	run(t, "simulate", "--students", "3000", "--seed", "2", "--totals", "--out", dir)
	path := filepath.Join(dir, "termrisk.yaml")
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, []byte(strings.Replace(string(text), "capacity: 15%", flags, 1)), 0o600))
	return dir
}

// metricsOf reads evaluate's table by "metric model".
func metricsOf(t *testing.T, r result) map[string]float64 {
	t.Helper()
	values := map[string]float64{}
	for _, row := range r.rows(t) {
		if row["value"] != "" {
			values[row["metric"]+" "+row["model"]] = number(t, row["value"])
		}
	}
	return values
}

// Singer and Willett, Applied Longitudinal Data Analysis, table 10.1.
func TestLifetableIsThePublishedOne(t *testing.T) {
	rows := run(t, "lifetable", "--data", publicData(t, "teachers")).rows(t)
	require.Len(t, rows, 12)
	for year, want := range map[int][]string{1: {"3941", "456"}, 2: {"3485", "384"}, 12: {"391", "5"}} {
		assert.Equal(t, want, []string{rows[year-1]["at_risk"], rows[year-1]["departed"]})
	}
	assert.InDelta(t, 0.1157, number(t, rows[0]["hazard"]), 5e-5)
}

func TestEvaluateGivesTheReferenceAUC(t *testing.T) {
	r := run(t, "evaluate", "--data", publicData(t, "oulad"), "--through", "2014B-9", "--bootstrap", "0")
	assert.InDelta(t, 0.676, metricsOf(t, r)["auc logistic"], 5e-4)
}

func TestEvidenceCommands(t *testing.T) {
	dir := simulateWithFlags(t, "capacity: 15%")

	t.Run("evaluate has every metric and yardstick", func(t *testing.T) {
		var got struct {
			Models []struct {
				Name    string
				Metrics map[string]struct{ Value, Low, High float64 }
			}
		}
		require.NoError(t, json.Unmarshal([]byte(run(t, "evaluate", "--data", dir, "--json").stdout), &got))
		var names []string
		for _, model := range got.Models {
			names = append(names, model.Name)
		}
		require.Equal(t, []string{"logistic", "random", "lowest_gpa", "snapshot", "refreshed_snapshot", "oracle"}, names)
		for _, name := range evaluation.Metrics {
			m := got.Models[5].Metrics[name]
			assert.True(t, m.Low < m.Value && m.Value < m.High, "%s: %+v", name, m)
		}
		assert.Positive(t, got.Models[3].Metrics["auc_gap"].Low, "the hazard beats the snapshot")
		for show, rows := range map[string]int{"indexes": 8 * 6, "calibration": 10, "fairness": 2 + 5} {
			assert.Len(t, run(t, "evaluate", "--data", dir, "--bootstrap", "0", "--show", show).rows(t), rows, show)
		}
	})

	t.Run("a model file is tested after its training", func(t *testing.T) {
		model := filepath.Join(t.TempDir(), "model.json")
		run(t, "fit", "--data", dir, "--out", model, "--through", "2022-FA")
		assert.Equal(t, run(t, "evaluate", "--data", dir, "--bootstrap", "0", "--through", "2022-FA").stdout,
			run(t, "evaluate", "--data", dir, "--bootstrap", "0", "--model", model).stdout)
		run(t, "fit", "--data", dir, "--out", model)
		require.ErrorContains(t, try(t, "evaluate", "--data", dir, "--model", model).err, "nothing to test on")
		assert.Contains(t, run(t, "evaluate", "--data", dir, "--bootstrap", "0", "--model", model, "--all-terms").stderr, "flatters it")
	})

	t.Run("plan agrees with evaluate", func(t *testing.T) {
		share := run(t, "plan", "--data", dir, "--show", "shares").rows(t)[1]
		metrics := metricsOf(t, run(t, "evaluate", "--data", dir, "--bootstrap", "0", "--capacity", "10%"))
		assert.InDelta(t, metrics["sensitivity logistic"], number(t, share["sensitivity"]), 1e-12)
		assert.InDelta(t, metrics["precision logistic"], number(t, share["precision"]), 1e-12)
	})

	t.Run("forecasts add up", func(t *testing.T) {
		var byStudent, byGroup float64
		for _, row := range run(t, "forecast", "--data", dir, "--horizon", "3").rows(t) {
			byStudent += number(t, row["enrolled_after_3"])
		}
		groups := run(t, "forecast", "--data", dir, "--horizon", "3", "--by", "Group").rows(t)
		for i, row := range groups {
			byGroup += number(t, row["expected_returns"]) - number(t, row["expected_departures"]) - number(t, row["expected_graduations"]) - number(t, row["expected_on_leave"])
			if i%3 == 0 {
				byGroup += number(t, row["headcount_at_start"])
			}
		}
		assert.InEpsilon(t, byStudent, byGroup, 1e-9)
		assert.Equal(t, "2025-SP+2", groups[2]["term"])
	})

	t.Run("a life table's levels add up", func(t *testing.T) {
		known := 0
		for _, row := range run(t, "table", "--data", dir).rows(t) {
			if row["term_index"] == "1" && row["outcome"] != "" {
				known++
			}
		}
		for field, levels := range map[string]int{"cohort": 8, "entry_marks": 4, "first_generation": 2, "sex": 2} {
			entrants := 0.0
			for _, row := range run(t, "lifetable", "--data", dir, "--by", field).rows(t) {
				if row["term_index"] == "1" {
					entrants += number(t, row["at_risk"])
					levels--
				}
			}
			assert.Equal(t, []int{known, 0}, []int{int(entrants), levels}, field)
		}
	})

	t.Run("mistakes are named", func(t *testing.T) {
		out := filepath.Join(t.TempDir(), "report.html")
		for line, want := range map[string]string{
			"evaluate --folds 1":                    "from 2 to 50",
			"evaluate --show all":                   "choose from metrics",
			"evaluate --capacity 0.15":              "--capacity",
			"evaluate --all-terms":                  "goes with --model",
			"plan --horizon 30":                     "whole horizon",
			"lifetable --by height":                 "choose from group, cohort, entry_marks",
			"forecast --term 2017-FA":               "no earlier term",
			"report --through 2024-FA --out " + out: "nothing to test on",
		} {
			assert.ErrorContains(t, try(t, append(strings.Fields(line), "--data", dir)...).err, want, line)
		}
		assert.NoFileExists(t, out)
		run(t, "report", "--data", dir, "--out", out)
		assert.FileExists(t, out)
	})
}

func TestCutoffPoliciesFlagWhomThePlanInvites(t *testing.T) {
	for flags, show := range map[string]string{"precision: 30%, horizon: 2": "precisions", "best_f1: true": "f1"} {
		dir := simulateWithFlags(t, flags)
		model := filepath.Join(t.TempDir(), "model.json")
		cutoffs := map[string]float64{}
		for _, row := range run(t, "plan", "--data", dir, "--show", show).rows(t) {
			if show == "f1" || row["term_index"] == "all" && row["target_precision"] == "0.3" {
				cutoffs[row["term_index"]] = number(t, row["hazard_cutoff"])
			}
		}
		run(t, "fit", "--data", dir, "--out", model)
		roster := run(t, "score", "--data", dir, "--model", model, "--term", "2025-SP").rows(t)
		require.Equal(t, []string{"1", "0"}, []string{roster[0]["flagged"], roster[len(roster)-1]["flagged"]})
		for _, row := range roster {
			cutoff, own := cutoffs[row["term_index"]]
			if !own {
				cutoff = cutoffs["all"]
			}
			require.Equal(t, number(t, row["hazard"]) >= cutoff, row["flagged"] == "1", row)
		}
		metrics := metricsOf(t, run(t, "evaluate", "--data", dir, "--bootstrap", "0", "--refits", "2"))
		assert.Positive(t, metrics["flag_rate logistic"])
		assert.InDelta(t, metrics["flag_rate logistic"], metrics["flag_rate lowest_gpa"], 1e-12, "the same workload")
	}
	dir := simulateWithFlags(t, "precision: 99%")
	assert.ErrorContains(t, try(t, "fit", "--data", dir, "--out", filepath.Join(dir, "model.json")).err, "at best")
}

func TestReproduceSetsOursBesideThePapers(t *testing.T) {
	// At this size some claims fail by chance; the command's default size is for judging them.
	rows := map[string]map[string]string{}
	for _, row := range try(t, "reproduce", "--students", "4000", "--seeds", "1").rows(t) {
		rows[row["finding"]] = row
	}
	assert.Equal(t, "56", rows["logistic catches, %"]["paper"])
	assert.Equal(t, "1", rows["naive rate below it, points"]["holds"])
	assert.Equal(t, "1", rows["logistic's catch over snapshot, points"]["holds"])
}
