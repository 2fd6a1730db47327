package release

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"termrisk/internal/testbed/servers"
)

// The release did not write down which terms were required when a run opened.
func TestAnUpgradedDeploymentRefusesARequiredTermBeforeTheOpenOne(t *testing.T) {
	if *recording {
		t.Skip("the release accepted it")
	}
	d, _ := openRecorded(t)
	require.Zero(t, d.serve().End(syscall.SIGTERM))

	const openTerm = "  - {id: " + secondRun
	settings := strings.Replace(string(load(t, configFile)), openTerm, "  - {id: 2022-SU, starts: 2022-06-01}\n"+openTerm, 1)
	edited := filepath.Join(t.TempDir(), "termrisk.yaml")
	require.NoError(t, os.WriteFile(edited, []byte(settings), 0o600))
	replica := servers.Start(t, d.env, program, "serve", "--config", edited)
	servers.Until(t, patience/3, func() bool { return strings.Contains(replica.Output(), "declare a new one as optional") })
}
