package main

import (
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// goList returns a line for each package that some patterns match.
func goList(t *testing.T, format string, patterns ...string) []string {
	t.Helper()
	listing, err := exec.CommandContext(t.Context(), "go", append([]string{"list", "-f", format}, patterns...)...).Output()
	require.NoError(t, err)
	return slices.Collect(strings.Lines(string(listing)))
}

func architecturePage(t *testing.T) string {
	t.Helper()
	return projectFiles(t, "architecture.md")[projectRoot+"/docs/architecture.md"]
}

func TestTheArchitecturePageMatchesTheImports(t *testing.T) {
	imports := map[string][]string{}
	for _, line := range goList(t, `{{.ImportPath}} {{join .Imports " "}}`, "termrisk/...") {
		tops := matches(`termrisk/(\w+)`, line)
		others := slices.DeleteFunc(append(imports[tops[0]], tops[1:]...), func(top string) bool { return top == tops[0] || top == "internal" })
		imports[tops[0]] = slices.Compact(slices.Sorted(slices.Values(others)))
	}
	maps.DeleteFunc(imports, func(top string, _ []string) bool { return top == "cmd" || top == "internal" || top == "examples" })

	documented := map[string][]string{}
	for _, row := range matches("(?m)^\\| (`.*)", architecturePage(t)) {
		names := matches("`(\\w+)`", row)
		documented[names[0]] = slices.Sorted(slices.Values(names[1:]))
	}
	require.Equal(t, imports, documented)
}

func TestTheArchitecturePageNamesFilesThatExist(t *testing.T) {
	paths := matches("`([a-z_/]+/[a-z_]+\\.(?:go|lua))`", architecturePage(t))
	require.NotEmpty(t, paths)
	for _, path := range paths {
		assert.FileExists(t, filepath.Join(projectRoot, path))
	}
}

func TestLowLayersReachNothingAboveThemEvenIndirectly(t *testing.T) {
	for pattern, allowed := range map[string][]string{
		"termrisk/state/...":        {"internal", "state", "student"},
		"termrisk/internal/kafkaio": {"internal"},
	} {
		reached := matches(`termrisk/(\w+)`, strings.Join(goList(t, `{{join .Deps " "}}`, pattern), " "))
		require.NotEmpty(t, reached)
		assert.Subset(t, allowed, reached, pattern)
	}
}

func TestNoPackageOfTheServiceHasOverSixteenSourceFiles(t *testing.T) {
	for _, line := range goList(t, `{{.ImportPath}} {{join .GoFiles " "}}`, "termrisk/app/...", "termrisk/consumers/...", "termrisk/live/...") {
		words := strings.Fields(line)
		assert.LessOrEqual(t, len(words[1:]), 16, words[0])
	}
}
