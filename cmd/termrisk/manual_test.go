package main

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"termrisk/config"
)

const projectRoot = "../.."

// projectFiles reads every file whose name ends so, by path.
func projectFiles(t *testing.T, suffix string) map[string]string {
	t.Helper()
	files := map[string]string{}
	require.NoError(t, filepath.WalkDir(projectRoot, func(path string, _ fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(path, suffix) {
			var text []byte
			text, err = os.ReadFile(path)
			files[path] = string(text)
		}
		return err
	}))
	return files
}

func matches(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func TestTheManualsLinksAndTestNamesExist(t *testing.T) {
	pages, tests := projectFiles(t, ".md"), strings.Join(slices.Collect(maps.Values(projectFiles(t, "_test.go"))), "\n")
	for path, text := range pages {
		for _, link := range matches(`\]\(([^):]+)\)`, text) {
			target, anchor, _ := strings.Cut(link, "#")
			if target = filepath.Join(filepath.Dir(path), target); link[0] == '#' {
				target = path
			}
			_, err := os.Stat(target)
			require.NoError(t, err, "%s links to %s", path, link)
			anchors := []string{""}
			for _, heading := range matches(`(?m)^#+ (.*)`, pages[target]) {
				anchors = append(anchors, strings.ReplaceAll(regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading), ""), " ", "-"))
			}
			require.Contains(t, anchors, anchor, "%s links to %s", path, link)
		}
		for _, name := range matches("`(Test[A-Z]\\w+)`", text) {
			require.True(t, strings.Contains(tests, "func "+name+"("), "%s names %s", path, name)
		}
	}
}

func TestTheManualsConfigurationLoads(t *testing.T) {
	example := matches("(?s)```yaml\n(.*?)```", projectFiles(t, "configuration.md")[projectRoot+"/docs/configuration.md"])[0]
	cfg, err := config.Parse([]byte(example))
	require.NoError(t, err)
	defaults, err := config.Parse([]byte("terms: [{id: T, starts: 2024-08-26}]"))
	require.NoError(t, err)
	require.Equal(t, []any{defaults.Kafka, defaults.Redis, defaults.HTTP, defaults.Policy, defaults.Rules.Covariates},
		[]any{cfg.Kafka, cfg.Redis, cfg.HTTP, cfg.Policy, cfg.Rules.Covariates})
}

func TestTheResearchPageListsTheLastGroupOfCommands(t *testing.T) {
	root := newRoot()
	groups := root.Groups()
	var lastGroup []string
	for _, command := range root.Commands() {
		if command.GroupID == groups[len(groups)-1].ID {
			lastGroup = append(lastGroup, command.Name())
		}
	}
	page := projectFiles(t, "research.md")[projectRoot+"/docs/research.md"]
	opening, _, _ := strings.Cut(page, "\n## ")
	require.ElementsMatch(t, lastGroup, matches("(?m)^\\| \\[?`(\\w+)`", opening))
}

func TestTheArchitecturePageMatchesTheImports(t *testing.T) {
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "termrisk/...").Output()
	require.NoError(t, err)
	imports := map[string][]string{}
	for line := range strings.Lines(string(listing)) {
		tops := matches(`termrisk/(\w+)`, line)
		others := slices.DeleteFunc(append(imports[tops[0]], tops[1:]...), func(top string) bool { return top == tops[0] || top == "internal" })
		imports[tops[0]] = slices.Compact(slices.Sorted(slices.Values(others)))
	}
	maps.DeleteFunc(imports, func(top string, _ []string) bool { return top == "cmd" || top == "internal" || top == "examples" })

	documented := map[string][]string{}
	for _, row := range matches("(?m)^\\| (`.*)", projectFiles(t, "architecture.md")[projectRoot+"/docs/architecture.md"]) {
		names := matches("`(\\w+)`", row)
		documented[names[0]] = slices.Sorted(slices.Values(names[1:]))
	}
	require.Equal(t, imports, documented)
}
