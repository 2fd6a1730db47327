package release

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/internal/testbed/servers"
)

// The release left the facts that it had stored under an id where they were, once that id became an alias.
func TestAnAliasOverStoredFactsUpgradesToOneStudent(t *testing.T) {
	if *recording {
		t.Skip("the release kept two students")
	}
	d, _ := openRecorded(t)
	lines := strings.Split(d.run("flags"), "\n")
	duplicate, _, _ := strings.Cut(lines[len(lines)/2], ",")
	facts := d.run("student", duplicate, "--show", "facts")

	d.config = filepath.Join(t.TempDir(), "termrisk.yaml")
	settings := fmt.Appendf(load(t, configFile), "\naliases: {%s: one-student}\n", duplicate)
	require.NoError(t, os.WriteFile(d.config, settings, 0o600))
	d.serve()
	servers.Eventually(t, patience/3, func() error {
		if flags := d.run("flags"); strings.Contains(flags, duplicate) || !strings.Contains(flags, "one-student") {
			return errors.New("the flag has not moved")
		}
		return nil
	})
	assert.Equal(t, facts, d.run("student", "one-student", "--show", "facts"))
	assert.NotContains(t, d.run("table"), duplicate)
}
