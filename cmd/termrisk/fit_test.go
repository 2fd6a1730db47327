package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/scoring"
)

// referenceSplits are the last training term of each public folder, and the default model's AUC after it
// in a separate implementation.
var referenceSplits = map[string]struct {
	through string
	auc     float64
}{"midfield": {"2007-SP", 0.651}, "oulad": {"2014B-9", 0.676}}

// testdata/glm.R made the expected numbers. Its inputs were each folder's covariates, and then its
// attributes that are not audit_only.
func TestDefaultFitAgreesWithGLM(t *testing.T) {
	for name, split := range referenceSplits {
		t.Run(name, func(t *testing.T) {
			dir := publicData(t, name)
			path := filepath.Join(t.TempDir(), "model.json")
			var glm struct {
				Estimates map[string][2]float64
				Hazards   []float64 `json:"every_10000th_hazard"`
			}
			text, err := os.ReadFile(filepath.Join("testdata", "glm-"+name+".json"))
			require.NoError(t, err)
			require.NoError(t, json.Unmarshal(text, &glm))

			lines := run(t, "fit", "--data", dir, "--config", withoutSeasons(t, dir), "--through", split.through, "--out", path).rows(t)
			require.Len(t, lines, len(glm.Estimates))
			for _, line := range lines {
				require.Contains(t, glm.Estimates, line["name"])
				assert.InDelta(t, glm.Estimates[line["name"]][0], number(t, line["coefficient"]), 1e-6, line["name"])
				assert.InDelta(t, glm.Estimates[line["name"]][1], number(t, line["std_error"]), 1e-6, line["name"])
			}
			predictions := strings.Split(run(t, "predict", "--data", dir, "--model", path).stdout, "\n")[1:]
			require.NotEmpty(t, glm.Hazards)
			for k, hazard := range glm.Hazards {
				assert.InDelta(t, hazard, number(t, strings.Split(predictions[10000*k], ",")[3]), 1e-6)
			}
		})
	}
}

func referenceAUC(t *testing.T, name, kind string) float64 {
	t.Helper()
	dir := publicData(t, name)
	compared := run(t, "compare", "--data", dir, "--config", withoutSeasons(t, dir), "--through", referenceSplits[name].through, "--kinds", kind)
	return number(t, compared.rows(t)[0]["auc"])
}

func TestDefaultFitGivesTheReferenceAUCs(t *testing.T) {
	for name, split := range referenceSplits {
		assert.InDelta(t, split.auc, referenceAUC(t, name, "logistic"), 0.0005, name)
	}
}

// The peer is XGBoost with the same inputs. On OULAD it is ahead by 0.0002.
func TestAutoIsAsGoodAsXGBoost(t *testing.T) {
	const tolerance = 0.001
	for name, xgboost := range map[string]float64{"midfield": 0.679, "oulad": 0.7064} {
		assert.Greater(t, referenceAUC(t, name, "auto"), xgboost-tolerance, name)
	}
}

func smallSimulation(t *testing.T) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "college")
	run(t, "simulate", "--students", "1000", "--seed", "2", "--out", dir)
	return dir
}

func TestFitTakesAnyKind(t *testing.T) {
	dir := smallSimulation(t)
	path := filepath.Join(t.TempDir(), "model.json")
	fit := func(args ...string) result {
		return run(t, append([]string{"fit", "--data", dir, "--out", path}, args...)...)
	}
	help := run(t, "fit", "--help").stdout
	for _, kind := range scoring.Kinds {
		assert.Contains(t, help, "\n  "+kind.Name+" ")
	}
	assert.ErrorContains(t, try(t, "fit", "--data", dir, "--out", path, "--kind", "oracle").err, "choose from logistic, ridge")

	cox := fit("--kind", "Cox")
	assert.Contains(t, cox.stdout, "hazard_ratio")
	assert.Contains(t, cox.stdout, "ten points less attendance multiplies the rate of leaving by")
	assert.Contains(t, fit("--kind", "competing-risks").stdout, "the odds of graduating rather than staying")
	assert.Empty(t, fit("--kind", "lasso").rows(t)[0]["std_error"])

	first := fit("--kind", "forest", "--seed", "7").stderr
	assert.Equal(t, first, fit("--kind", "forest", "--seed", "7").stderr)
	assert.NotEqual(t, first, fit("--kind", "forest", "--seed", "8").stderr)

	assert.Contains(t, fit("--kind", "knn").stderr, "Keep it as you keep student data")
	info, err := os.Stat(path)
	require.NoError(t, err)
	assert.True(t, info.Mode().Perm() == 0o600 || runtime.GOOS == "windows")

	fit("--kind", "linear-time")
	assert.ErrorContains(t, try(t, "predict", "--data", dir, "--model", path).err, "linear-time is a yardstick")
}
