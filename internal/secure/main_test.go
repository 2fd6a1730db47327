// Package secure tests the real binary as a platform team would run it: over TLS, with logins and the
// least rights, behind probes. Tests that start Apache Kafka or redis-server need TEST_REAL=1.
package secure

import (
	"flag"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"termrisk/internal/testbed/servers"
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
	_ = flag.Set("test.parallel", "24") // as a default, since these tests mostly wait
	if err := prepareAndRun(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func prepareAndRun(m *testing.M) (err error) {
	shared, err = os.MkdirTemp("", "termrisk-secure")
	if err != nil {
		return err
	}
	defer os.RemoveAll(shared)
	if err := prepare(); err != nil {
		return err
	}
	m.Run()
	return nil
}

func prepare() error {
	binary := path("termrisk")
	if err := servers.Build(servers.Root(), binary); err != nil {
		return err
	}
	if err := servers.Run(binary, "simulate", "--students", "300", "--seed", "1", "--out", path("college")); err != nil {
		return err
	}
	if err := servers.Run(binary, "fit", "--data", path("college"), "--out", path("model.json")); err != nil {
		return err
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

// freeAddress returns a loopback address on which nothing listens.
func freeAddress() string { return servers.Address(servers.FreePort()) }
