package main

import (
	"bytes"
	"encoding/csv"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// result is what a command gave.
type result struct {
	stdout, stderr string
	err            error
}

// try runs a command line as a user would type it.
func try(t *testing.T, args ...string) result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	root := newRoot()
	root.SetArgs(args)
	root.SetOut(&stdout)
	root.SetErr(&stderr)
	err := root.ExecuteContext(t.Context())
	return result{stdout.String(), stderr.String(), err}
}

// run is try for a command that must succeed.
func run(t *testing.T, args ...string) result {
	t.Helper()
	r := try(t, args...)
	require.NoError(t, r.err, r.stderr)
	return r
}

// rows reads standard output as CSV, each row by column name.
func (r result) rows(t *testing.T) []map[string]string {
	t.Helper()
	lines, err := csv.NewReader(strings.NewReader(r.stdout)).ReadAll()
	require.NoError(t, err)
	rows := make([]map[string]string, len(lines)-1)
	for i := range rows {
		rows[i] = map[string]string{}
		for j, name := range lines[0] {
			rows[i][name] = lines[i+1][j]
		}
	}
	return rows
}

func number(t *testing.T, cell string) float64 {
	t.Helper()
	x, err := strconv.ParseFloat(cell, 64)
	require.NoError(t, err)
	return x
}

// writeFolder makes a folder of the given files, by name.
func writeFolder(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

// publicData returns a folder of public data, or skips the test where it is absent.
func publicData(t *testing.T, name string) string {
	t.Helper()
	dir := filepath.Join("..", "..", "..", "shared", "data", name)
	if _, err := os.Stat(dir); err != nil {
		t.Skip("the public data folder is absent:", name)
	}
	return dir
}
