package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/internal/testbed"
	"termrisk/live/admin"
	"termrisk/student"
)

func TestMendingMistakesByCommand(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(folder, "termrisk.yaml"), []byte(testbed.SmallCollege), 0o600))
	o := operate(t, folder)
	o.Do(func(ctx context.Context, a *admin.Admin) error {
		return a.PushModel(ctx, testbed.SmallModel(t, o.Config.Rules, 0), true)
	})
	gpa := func(n int) float64 { return float64(n) / 100 }
	o.Class(400, "T0", "T1", gpa)
	o.run("open-term", "T1")
	fails := func(words string, args ...string) {
		t.Helper()
		assert.ErrorContains(t, try(t, append(args, "--config", o.ConfigPath)...).err, words)
	}
	flagged := func() int { return len(o.run("flags").rows(t)) }
	badLoad := func() {
		for n := 100; n < 200; n++ {
			o.Send(o.Config.Topics.Of(student.Grades), testbed.Grade(testbed.ID(n), "T0", 0))
		}
		require.Contains(t, o.Settle().Paused, "the brake is on")
	}

	from, to := o.Timed(badLoad)
	assert.Contains(t, o.run("status", "--json").stdout, `"paused":"the brake is on`)
	o.awaitMetric("termrisk_paused 1")
	discard := []string{"discard", "--topic", "grades", "--from", from.Format(time.RFC3339Nano), "--to", to.Format(time.RFC3339Nano)}
	fails("nothing was discarded", discard...)
	fails("--to must be a time", "discard", "--topic", "grades", "--from", "2020-01-01", "--to", "noon")
	fails("is not an input topic", "discard", "--topic", o.Config.Topics.Control, "--from", "2020-01-01", "--to", "2020-01-01 09:30")
	assert.Subset(t, o.run(append(discard, "--yes")...).rows(t)[0], map[string]string{"records": "100", "students": "100"})
	assert.Equal(t, 100, flagged())
	assert.Contains(t, o.run(discard...).stderr, "Nothing changed")
	assert.Contains(t, o.run("resume").stderr, "the brake is not on")

	badLoad()
	assert.Equal(t, "Resumed: the changes are out.\n", o.run("resume").stderr)
	assert.Equal(t, 200, flagged())

	fails("the two ids are the same", "merge", testbed.ID(0), " "+testbed.ID(0))
	assert.Equal(t, fmt.Sprintf("Merged. The student is now %s.\n", testbed.ID(1)), o.run("merge", testbed.ID(0), testbed.ID(1)).stderr)
	assert.Equal(t, 199, flagged())

	fails("the run is held", "open-term", "T2")
	o.run("open-term", "T2", "--cancel")
	fails("no request for T2 is waiting", "open-term", "T2", "--cancel")
	fails("--back returns to a term before the open one", "open-term", "T2", "--back")
	o.run("open-term", "T9", "--force")
	assert.Contains(t, o.run("open-term", "T1").stderr, "add --back")
	o.run("open-term", "T1", "--back")
	assert.Equal(t, 100, flagged())
}

func TestAnExportDeletesWhatAKilledOneLeft(t *testing.T) {
	bed, _ := testbed.OpenClass(t)
	parent := t.TempDir()
	abandoned := filepath.Join(parent, ".exporting-123")
	require.NoError(t, os.Mkdir(abandoned, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(abandoned, "grades.csv"), []byte("records"), 0o600))
	run(t, "export", "--config", bed.ConfigPath, "--out", filepath.Join(parent, "out"))
	assert.NoDirExists(t, abandoned)
	assert.FileExists(t, filepath.Join(parent, "out", "grades.csv"))
}

func TestATimeCoversItsWholeUnit(t *testing.T) {
	zone, err := time.LoadLocation("America/New_York")
	require.NoError(t, err)
	for text, want := range map[string][2]string{
		"2025-03-04T09:30:00.25Z":   {"04 09:30:00.25", "04 09:30:00.25"},
		"2025-03-04t09:30:07+01:00": {"04 08:30:07", "04 08:30:07.999"},
		"2025-03-04 09:30":          {"04 14:30:00", "04 14:30:59.999"},
		"2025-03-09":                {"09 05:00:00", "10 03:59:59.999"}, // a day of 23 hours
	} {
		first, last, err := parseTime(text, zone)
		require.NoError(t, err)
		assert.Equal(t, want, [2]string{first.UTC().Format("02 15:04:05.999"), last.UTC().Format("02 15:04:05.999")})
	}
}
