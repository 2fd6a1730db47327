package release

import (
	"bytes"
	"compress/gzip"
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/internal/testbed/servers"
)

var recording = flag.Bool("record", false, "write the test data anew, with the released binary")

const patience = 90 * time.Second

// program is built from the present code or, while recording, from the release's.
var program string

func TestMain(m *testing.M) {
	flag.Parse()
	if runtime.GOARCH != "amd64" {
		fmt.Println("skipped: the hazards were recorded on amd64")
		return
	}
	if err := buildAndRun(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func buildAndRun(m *testing.M) error {
	dir, err := os.MkdirTemp("", "termrisk-release-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	program = filepath.Join(dir, "termrisk")
	if *recording {
		err = buildRelease(dir, program)
	} else {
		err = servers.Build(servers.Root(), program)
	}
	if err == nil {
		m.Run()
	}
	return err
}

// run runs a command that must succeed, with no environment but env, and returns what it printed.
func run(t *testing.T, env []string, args ...string) string {
	t.Helper()
	servers.DependOnSource(t)
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	var complaints bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = append([]string{"TZ=UTC"}, env...)
	cmd.Stderr = &complaints
	output, err := cmd.Output()
	require.NoError(t, err, "termrisk %v: %s", args, &complaints)
	return string(output)
}

func stored(name string) string { return filepath.Join("testdata", "v1", name) }

// load reads a file of the test data, and unpacks it if its name ends in .gz.
func load(t *testing.T, name string) []byte {
	content, err := os.ReadFile(stored(name))
	require.NoError(t, err)
	if filepath.Ext(name) != ".gz" {
		return content
	}
	unpacker, err := gzip.NewReader(bytes.NewReader(content))
	require.NoError(t, err)
	content, err = io.ReadAll(unpacker)
	require.NoError(t, err)
	return content
}

// save writes what load reads.
func save(t *testing.T, name string, content []byte) {
	if filepath.Ext(name) == ".gz" {
		var packed bytes.Buffer
		packer := gzip.NewWriter(&packed)
		_, err := packer.Write(content)
		require.NoError(t, err)
		require.NoError(t, packer.Close())
		content = packed.Bytes()
	}
	require.NoError(t, os.MkdirAll(filepath.Dir(stored(name)), 0o755))
	require.NoError(t, os.WriteFile(stored(name), content, 0o644))
}

// sameAsRelease checks an answer against the one that the release gave. While recording, the release is
// answering, and the first answer under each name is stored.
func sameAsRelease(t *testing.T, name, answer string) {
	t.Helper()
	require.NotEmpty(t, answer, name)
	if _, err := os.Stat(stored(name)); *recording && err != nil {
		save(t, name, []byte(answer))
	}
	assert.Equal(t, lessReasons(name, string(load(t, name))), lessReasons(name, answer), "the release answered otherwise: see %s", stored(name))
}
