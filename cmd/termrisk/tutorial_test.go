//go:build unix

package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"termrisk/internal/embedded"
	"termrisk/internal/testbed/servers"
)

// codeBlock matches a fenced block of the tutorial. A comment above it may hold a note to this test, and a text block
// right below it shows what it prints.
var codeBlock = regexp.MustCompile("(?ms)(?:^<!-- test: ([^\n]*) -->\n)?^```(\\w*)\n(.*?)^```\n(?:```text\n(.*?)^```\n)?")

// TestTheTutorialPrintsWhatItShows types the page's commands into one shell, as a reader would.
func TestTheTutorialPrintsWhatItShows(t *testing.T) {
	servers.DependOnSource(t)
	page, err := os.ReadFile(filepath.Join(projectRoot, "docs/tutorial.md"))
	require.NoError(t, err)
	blocks := codeBlock.FindAllStringSubmatch(string(page), -1)
	require.NotEmpty(t, blocks)

	standIns, err := embedded.Start()
	require.NoError(t, err)
	t.Cleanup(standIns.Close)
	sh := startShell(t,
		"TERMRISK_KAFKA_BROKERS="+standIns.Kafka.ListenAddrs()[0],
		"TERMRISK_REDIS_URL=redis://"+standIns.Redis.Addr(),
		"TERMRISK_HTTP_LISTEN=127.0.0.1:0",
	)

	for _, block := range blocks {
		note, language, code, shown := block[1], block[2], block[3], block[4]
		quotedFile, isQuote := strings.CutPrefix(note, "quoted from ")
		switch {
		case isQuote:
			source, err := os.ReadFile(filepath.Join(projectRoot, quotedFile))
			require.NoError(t, err)
			require.Contains(t, string(source), code)
		case note == "skip, as the test has its own servers":
			require.Contains(t, code, "scripts/servers.sh")
		case note == "repeat until the output is right":
			sh.await(t, code, outputPattern(shown))
		case note == "" && language == "sh":
			require.Regexp(t, outputPattern(shown), sh.run(t, code), "from:\n%s", code)
		default:
			t.Fatalf("nothing checks this block:\n%s", block[0])
		}
	}
}

// outputPattern matches all of what the page shows. An ellipsis stands for any part of a line or, alone, for any lines.
func outputPattern(shown string) *regexp.Regexp {
	var pattern strings.Builder
	for line := range strings.Lines(shown) {
		if line == "…\n" {
			pattern.WriteString(`(.*\n)*`)
		} else {
			pattern.WriteString(strings.ReplaceAll(regexp.QuoteMeta(line), "…", ".*"))
		}
	}
	return regexp.MustCompile("^" + pattern.String() + "$")
}

// shell is one POSIX shell, which keeps its folder, variables and jobs between commands, and ends if a command fails.
type shell struct {
	input    io.Writer
	finished *bufio.Scanner // a line for each block that has run
	printed  string         // the file with the last block's output
}

func startShell(t *testing.T, settings ...string) *shell {
	t.Helper()
	scratch := t.TempDir()
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "TERMRISK_") })

	cmd := exec.CommandContext(t.Context(), "sh", "-e")
	cmd.Dir = projectRoot
	cmd.Env = slices.Concat(inherited, settings, []string{"TMPDIR=" + scratch})
	cmd.Stderr = t.Output()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // so that its background jobs end with it
	input, err := cmd.StdinPipe()
	require.NoError(t, err)
	output, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Wait()
	})
	return &shell{input: input, finished: bufio.NewScanner(output), printed: filepath.Join(scratch, "printed")}
}

// run returns what a block of commands prints, on both of its outputs.
func (s *shell) run(t *testing.T, commands string) string {
	t.Helper()
	// A new file each time, as a background job still holds the one that it started with.
	_, err := fmt.Fprintf(s.input, "rm -f '%[1]s'\n{\n%[2]s} > '%[1]s' 2>&1 < /dev/null\necho\n", s.printed, commands)
	require.NoError(t, err)
	succeeded := s.finished.Scan()
	printed, err := os.ReadFile(s.printed)
	require.NoError(t, err)
	require.True(t, succeeded, "a command failed:\n%s\n%s", commands, printed)
	return string(printed)
}

// await repeats commands that only look at something which a background job is still working on.
func (s *shell) await(t *testing.T, commands string, want *regexp.Regexp) {
	t.Helper()
	mayFail := "{\n" + commands + "} || true\n"
	servers.Eventually(t, time.Minute, func() error {
		printed := s.run(t, mayFail)
		if !want.MatchString(printed) {
			return fmt.Errorf("%sprinted:\n%swhich does not match:\n%s", commands, printed, want)
		}
		return nil
	})
}
