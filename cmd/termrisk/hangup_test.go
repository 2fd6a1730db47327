//go:build unix

package main

import (
	"context"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/alicebob/miniredis/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/internal/testbed"
	"termrisk/internal/testbed/servers"
)

// TestMain lets the test binary stand in for the program, for a test that must signal it.
func TestMain(m *testing.M) {
	if os.Getenv("TEST_AS_PROGRAM") != "" {
		main()
		return
	}
	m.Run()
}

func TestAHangUpDuringAnExportLeavesNoRecords(t *testing.T) {
	if signal.Ignored(syscall.SIGHUP) {
		t.Skip("the program would ignore it too")
	}
	t.Parallel()
	bed := testbed.NewEmbedded(t, testbed.SmallCollege)
	bed.Serve(testbed.SmallModel(t, bed.Config.Rules, 0))
	bed.Class(16, "T0", "T1", testbed.ByNumber)
	bed.Settle()

	parent := t.TempDir()
	var isReading atomic.Bool
	stalled, carryOn := context.WithCancel(t.Context())
	defer carryOn()
	bed.Embedded.Redis.Server().SetPreHook(func(_ *server.Peer, command string, _ ...string) bool {
		if drafts, _ := os.ReadDir(parent); len(drafts) > 0 && strings.EqualFold(command, "hscan") {
			isReading.Store(true)
			<-stalled.Done()
		}
		return false
	})
	export := servers.Start(t, []string{"TEST_AS_PROGRAM=1"}, os.Args[0], "export", "--config", bed.ConfigPath, "--out", filepath.Join(parent, "out"))
	servers.Until(t, testbed.Patience, isReading.Load)
	export.Signal(syscall.SIGHUP)
	carryOn()

	assert.NotEqual(t, -1, export.End(syscall.Signal(0)), "the signal killed it")
	drafts, err := filepath.Glob(filepath.Join(parent, ".*"))
	require.NoError(t, err)
	assert.Empty(t, drafts)
}
