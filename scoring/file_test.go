package scoring_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/scoring"
	"termrisk/student"
)

func fileOf(t testing.TB, c college, kind string) []byte {
	t.Helper()
	text, err := c.fit(t, kind).Marshal()
	require.NoError(t, err)
	return text
}

func TestUnreadableFilesAreRefused(t *testing.T) {
	c := plantedCollege(t, 200)
	good := string(fileOf(t, c, scoring.DefaultKind))
	for text, problem := range map[string]string{
		"":                 "not a termrisk model file",
		`{"a": 1}`:         "no termrisk_model key",
		good[:len(good)/2]: "not a termrisk model file",
		strings.Replace(good, `"termrisk_model": 1`, `"termrisk_model": 3`, 1): "has format 3",
		strings.Replace(good, `"logistic"`, `"oracle"`, 1):                     `kind "oracle" is unknown`,
		strings.Replace(good, `"logistic"`, `"boosted"`, 1):                    "damaged",
		strings.Replace(good, `"slopes": [`, `"slopes": [{},`, 1):              "damaged: it has 8 slopes for 7 columns",
	} {
		_, err := scoring.Unmarshal([]byte(text), c.rules)
		assert.ErrorContains(t, err, problem)
	}
}

func TestAModelIsRefusedByNameUnderAnotherConfiguration(t *testing.T) {
	text := fileOf(t, plantedCollege(t, 200), scoring.DefaultKind)
	for change, problem := range map[[2]string]string{
		{"gpa_change, ", ""}:                      "the model uses gpa_change, which the configuration does not offer",
		{"gpa_change", "gpa_change, credits"}:     "the configuration has credits, which the model was not fitted with",
		{"type: number", "type: boolean"}:         "the model uses commute (number)",
		{"domain: social", "audit_only: true"}:    "the model uses commute (number)",
		{"max: 4", "max: 100"}:                    "the model's grades run to 4 points and the configuration's to 100",
		{"gpa, gpa_change", "gpa_change, gpa"}:    "",
		{"sex: {type: cat", "gender: {type: cat"}: "",
	} {
		m, err := scoring.Unmarshal(text, rulesOf(t, strings.Replace(plantedRules, change[0], change[1], 1)))
		require.NoError(t, err)
		if problem == "" {
			assert.NoError(t, m.Match())
		} else {
			assert.ErrorContains(t, m.Match(), problem)
		}
	}
}

// useIfRead does all that the commands and the service do with a file, and reports whether it was accepted.
func useIfRead(t testing.TB, text []byte, rules *student.Rules) bool {
	t.Helper()
	m, err := scoring.Unmarshal(text, rules)
	if err != nil {
		return false
	}
	_ = m.Match()
	m.Notes()
	m.Effects()
	for _, row := range append(strangeRows()[:4], newRow("", 2), newRow("", 1000)) {
		requireProbability(t, m.NewScorer().Hazard(row))
	}
	m.NewScorer().Reasons(troubledRow(), false)
	m.NewScorer().Domains(troubledRow())
	return true
}

// oneOfEachFormat has a kind for each type of parameters.
var oneOfEachFormat = []string{"logistic", "weibull", "competing-risks", "naive-bayes", "tree", "boosted", "knn", "svm", "cnn", "mtlr", "pem-snn", "auto", "linear-time"}

// shortFile is a model file with only the first of its trees and runs, which keeps it quick to read.
func shortFile(t testing.TB, c college, kind string) (file any) {
	t.Helper()
	require.NoError(t, json.Unmarshal(fileOf(t, c, kind), &file))
	var shorten func(value any)
	shorten = func(value any) {
		list, _ := value.([]any)
		for _, item := range list {
			shorten(item)
		}
		object, _ := value.(map[string]any)
		for key, item := range object {
			if list, ok := item.([]any); ok && key == "trees" {
				object[key] = list[max(len(list)-2, 0):]
			} else if ok && key == "weights" && object["network_of_index"] != nil {
				for network, runs := range list {
					list[network] = runs.([]any)[:1]
				}
			}
			shorten(item)
		}
	}
	shorten(file)
	return file
}

// damage calls try after each of several changes to every field, and to both ends of every list.
func damage(value any, set func(any), try func()) {
	changes := []any{nil}
	switch v := value.(type) {
	case float64:
		changes = []any{-1, 0, v + 1, 1 << 62, 1e308}
	case string:
		changes = []any{"", "category"}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			damage(v[key], func(changed any) { v[key] = changed }, try)
		}
	case []any:
		if last := len(v) - 1; last >= 0 {
			changes = append(changes, v[:last], append(slices.Clone(v), v[last]))
			for _, i := range slices.Compact([]int{0, last}) {
				damage(v[i], func(changed any) { v[i] = changed }, try)
			}
		}
	}
	for _, changed := range changes {
		set(changed)
		try()
	}
	set(value)
}

func TestADamagedFileIsRefusedOrStillGivesProbabilities(t *testing.T) {
	c := plantedCollege(t, 60)
	for _, kind := range oneOfEachFormat {
		t.Run(kind, func(t *testing.T) {
			file := shortFile(t, c, kind).(map[string]any)
			refused := 0
			read := func() bool {
				text, err := json.Marshal(file)
				require.NoError(t, err)
				return useIfRead(t, text, c.rules)
			}
			require.True(t, read())
			try := func() {
				if !read() {
					refused++
				}
			}
			if kind == scoring.DefaultKind { // the rest of the file is the same for every kind
				damage(file, func(any) {}, try)
			} else {
				damage(file["parameters"], func(changed any) { file["parameters"] = changed }, try)
			}
			assert.Greater(t, refused, 3)
		})
	}
}

func TestATreeThatLoopsIsRefused(t *testing.T) {
	c := plantedCollege(t, 500)
	file := shortFile(t, c, "tree")
	tree := file.(map[string]any)["parameters"].(map[string]any)["scorer"].(map[string]any)["trees"].([]any)[0]
	tree.(map[string]any)["child"].([]any)[1] = 1
	text, err := json.Marshal(file)
	require.NoError(t, err)
	_, err = scoring.Unmarshal(text, c.rules)
	assert.ErrorContains(t, err, "tree 1: node 1 leads nowhere")
}

func FuzzUnmarshal(f *testing.F) {
	c := plantedCollege(f, 60)
	for _, kind := range oneOfEachFormat {
		text, err := json.Marshal(shortFile(f, c, kind))
		require.NoError(f, err)
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text []byte) { useIfRead(t, text, c.rules) })
}
