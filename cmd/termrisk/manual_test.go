package main

import (
	"io/fs"
	"maps"
	"os"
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
			target = filepath.Join(filepath.Dir(path), target)
			if link[0] == '#' {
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
