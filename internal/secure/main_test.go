// Package secure tests the real binary as a platform team would run it: over TLS, with logins and the
// least rights, behind probes. Tests that start Apache Kafka or redis-server need TEST_REAL=1.
package secure

import (
	"flag"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Every password holds this word, and no output may.
const secret = "hunter2"

const (
	password      = secret + " p@ss/w#rd=,é" // awkward for a URL and for SCRAM
	wrongPassword = secret + "-wrong"
	patience      = time.Minute
)

// shared holds what all tests use: the binary, a college, its model and the certificates.
var shared string

func path(name string) string { return filepath.Join(shared, name) }

func TestMain(m *testing.M) {
	if err := prepare(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		_ = os.RemoveAll(shared)
		os.Exit(1)
	}
	defer os.RemoveAll(shared)
	_ = flag.Set("test.parallel", "24") // as a default, since these tests mostly wait
	m.Run()
}

func prepare() (err error) {
	if shared, err = os.MkdirTemp("", "termrisk-secure"); err != nil {
		return err
	}
	for _, args := range [][]string{
		{"go", "build", "-o", path("termrisk"), "termrisk/cmd/termrisk"},
		{path("termrisk"), "simulate", "--students", "300", "--seed", "1", "--out", path("college")},
		{path("termrisk"), "fit", "--data", path("college"), "--out", path("model.json")},
	} {
		if output, err := exec.Command(args[0], args[1:]...).CombinedOutput(); err != nil {
			return fmt.Errorf("%v: %w\n%s", args, err, output)
		}
	}
	if err := os.WriteFile(path("password"), []byte(password+"\n"), 0o600); err != nil {
		return err
	}
	return issueCertificates()
}

func needRealServers(t *testing.T) {
	if os.Getenv("TEST_REAL") != "1" {
		t.Skip("set TEST_REAL=1 to start Apache Kafka and redis-server")
	}
}

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func write(t *testing.T, text string) (path string) {
	path = filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// fromManual returns the code block of docs/deploy.md that starts with the given text, so that what is documented is what is tested.
func fromManual(t *testing.T, start string) string {
	block := regexp.MustCompile("(?s)```\\w*\n(" + regexp.QuoteMeta(start) + ".*?)```").FindStringSubmatch(read(t, "../../docs/deploy.md"))
	require.NotNil(t, block, "no block starts with %q", start)
	return block[1]
}

func listen(t *testing.T) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

// freeAddresses returns distinct loopback addresses on which nothing listens.
func freeAddresses(t *testing.T, n int) (addresses []string) {
	for range n {
		listener := listen(t)
		defer listener.Close()
		addresses = append(addresses, listener.Addr().String())
	}
	return addresses
}

func portOf(address string) string {
	_, port, _ := net.SplitHostPort(address)
	return port
}

// eventually repeats a check until it passes.
func eventually(t *testing.T, check func() error) {
	t.Helper()
	for began := time.Now(); ; time.Sleep(50 * time.Millisecond) {
		if err := check(); err == nil || time.Since(began) > patience {
			require.NoError(t, err)
			return
		}
	}
}
