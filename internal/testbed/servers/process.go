package servers

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Process is a child that ends with its test at the latest. A test that fails logs the end of its output.
type Process struct {
	t       testing.TB
	env     []string
	args    []string
	logPath string
	cmd     *exec.Cmd
}

// Start runs args[0] in the background. Its whole environment is env, or the test's own if that is nil.
func Start(t testing.TB, env []string, args ...string) *Process {
	p := &Process{t: t, env: env, args: args, logPath: filepath.Join(t.TempDir(), "log")}
	p.Start()
	t.Cleanup(func() {
		p.End(syscall.SIGKILL)
		if t.Failed() {
			const shown = 8000
			output := p.Output()
			t.Logf("%s:\n%s", args[0], output[max(0, len(output)-shown):])
		}
	})
	return p
}

// Start runs the program again after End. Its output is added to what it wrote before.
func (p *Process) Start() {
	log, err := os.OpenFile(p.logPath, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	require.NoError(p.t, err)
	defer log.Close()
	p.cmd = exec.Command(p.args[0], p.args[1:]...)
	p.cmd.Env = p.env
	p.cmd.Stdout = log
	p.cmd.Stderr = log
	require.NoError(p.t, p.cmd.Start())
}

// Signal sends a signal, and does not wait.
func (p *Process) Signal(signal syscall.Signal) {
	require.NoError(p.t, p.cmd.Process.Signal(signal))
}

// End signals the process and returns its exit code. That is -1 if a signal ended it, as one does if it
// will not stop.
func (p *Process) End(signal syscall.Signal) int {
	process := p.cmd.Process
	_ = process.Signal(signal) // it may have ended already
	lastResort := time.AfterFunc(patience, func() { _ = process.Kill() })
	defer lastResort.Stop()
	_ = p.cmd.Wait() // the exit code says it
	return p.cmd.ProcessState.ExitCode()
}

// Output returns what the process has written so far, to either stream.
func (p *Process) Output() string {
	text, err := os.ReadFile(p.logPath)
	require.NoError(p.t, err)
	return string(text)
}

var listening = regexp.MustCompile(`"listening","address":"(.*?)"`)

// AwaitURL waits until a termrisk serve listens, and returns where. It fails at once if it refuses to start.
func (p *Process) AwaitURL() (url string) {
	p.t.Helper()
	Eventually(p.t, patience, func() error {
		output := p.Output()
		require.NotRegexp(p.t, `(?m)^termrisk: `, output)
		found := listening.FindStringSubmatch(output)
		if found == nil {
			return errors.New("not listening")
		}
		url = "http://" + found[1]
		return nil
	})
	return url
}

// PeakMegabytes returns the most memory that the process has had resident. It needs Linux.
func (p *Process) PeakMegabytes() int {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid))
	require.NoError(p.t, err)
	_, after, _ := strings.Cut(string(status), "VmHWM:")
	var kilobytes int
	_, err = fmt.Sscan(after, &kilobytes)
	require.NoError(p.t, err)
	return kilobytes >> 10
}
