package chaos

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"termrisk/internal/testbed"
)

// What all tests share: the binary, and a Kafka cluster of two brokers.
var (
	home    string
	binary  string
	brokers [2]*broker
)

func TestMain(m *testing.M) {
	if os.Getenv("TEST_REAL") == "" {
		return
	}
	err := prepare()
	code := 1
	if err == nil {
		code = m.Run()
	}
	for i := len(brokers) - 1; i >= 0; i-- {
		if brokers[i] != nil {
			brokers[i].signal(syscall.SIGKILL)
		}
	}
	if err = errors.Join(err, os.RemoveAll(home)); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	os.Exit(code)
}

func prepare() (err error) {
	if home, err = os.MkdirTemp("", "termrisk-chaos-"); err != nil {
		return err
	}
	binary = filepath.Join(home, "termrisk")
	if err := command("go", "build", "-o", binary, "termrisk/cmd/termrisk"); err != nil {
		return err
	}
	first, second := freePort(), freePort()
	common := []string{"log.cleaner.backoff.ms=200", "broker.session.timeout.ms=4000", "broker.heartbeat.interval.ms=500"}
	brokers[0] = &broker{filepath.Join(home, "kafka1"), first, common}
	brokers[1] = &broker{filepath.Join(home, "kafka2"), second, append([]string{
		"node.id=2", "process.roles=broker", fmt.Sprint("listeners=PLAINTEXT://127.0.0.1:", second), fmt.Sprint("controller.quorum.voters=1@127.0.0.1:", first+1),
	}, common...)}
	return errors.Join(brokers[0].start(), brokers[1].start())
}

func command(name string, args ...string) error {
	if output, err := exec.Command(name, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", name, err, output)
	}
	return nil
}

var nextPort = struct {
	sync.Mutex
	port int
}{port: 20000 + 200*rand.IntN(40)}

// freePort returns a port whose successor is free too. It stays below the ports that the kernel hands
// out, so a server that restarts finds its own still free.
func freePort() int {
	nextPort.Lock()
	defer nextPort.Unlock()
	isFree := func(port int) bool {
		listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
		return err == nil && listener.Close() == nil
	}
	for nextPort.port += 2; !isFree(nextPort.port) || !isFree(nextPort.port+1); {
		nextPort.port += 2
	}
	return nextPort.port
}

type broker struct {
	dir        string
	port       int
	properties []string
}

func (b *broker) start() error {
	return command("../../scripts/kafka.sh", append([]string{"start", b.dir, fmt.Sprint(b.port)}, b.properties...)...)
}

func (b *broker) stop() error { return command("../../scripts/kafka.sh", "stop", b.dir) }

func (b *broker) signal(signal syscall.Signal) {
	var pid int
	if text, err := os.ReadFile(filepath.Join(b.dir, "pid")); err == nil {
		if _, err := fmt.Sscan(string(text), &pid); err == nil {
			_ = syscall.Kill(pid, signal)
		}
	}
}

// process is a child that ends with the test at the latest.
type process struct {
	t    *testing.T
	args []string
	env  []string
	log  string
	cmd  *exec.Cmd
}

func start(t *testing.T, env []string, args ...string) *process {
	p := &process{t: t, args: args, env: env, log: filepath.Join(t.TempDir(), "log")}
	p.start()
	t.Cleanup(func() {
		if p.end(syscall.SIGKILL); t.Failed() {
			log := p.output()
			t.Logf("%s:\n%s", args[0], log[max(0, len(log)-4000):])
		}
	})
	return p
}

func (p *process) start() {
	log, err := os.OpenFile(p.log, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	require.NoError(p.t, err)
	defer log.Close()
	p.cmd = exec.Command(p.args[0], p.args[1:]...)
	p.cmd.Stdout, p.cmd.Stderr, p.cmd.Env = log, log, append(os.Environ(), p.env...)
	require.NoError(p.t, p.cmd.Start())
}

func (p *process) signal(signal syscall.Signal) { require.NoError(p.t, p.cmd.Process.Signal(signal)) }

// end signals the process, waits for it, and returns its exit code.
func (p *process) end(signal syscall.Signal) int {
	_ = p.cmd.Process.Signal(signal)
	_ = p.cmd.Wait()
	return p.cmd.ProcessState.ExitCode()
}

func (p *process) output() string {
	text, err := os.ReadFile(p.log)
	require.NoError(p.t, err)
	return string(text)
}

func (p *process) peakMegabytes() (megabytes int) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid))
	require.NoError(p.t, err)
	_, after, _ := strings.Cut(string(status), "VmHWM:")
	_, err = fmt.Sscan(after, &megabytes)
	require.NoError(p.t, err)
	return megabytes >> 10
}

type redisNode struct {
	*process
	*redis.Client
	port int
}

func (n *redisNode) address() string { return fmt.Sprint("127.0.0.1:", n.port) }

// startRedis starts a server that saves only when told to.
func startRedis(t *testing.T, settings string, args ...string) *redisNode {
	n, dir := &redisNode{port: freePort()}, t.TempDir()
	file := filepath.Join(dir, "redis.conf")
	require.NoError(t, os.WriteFile(file, fmt.Appendf(nil, "bind 127.0.0.1\nport %d\ncluster-port %d\ndir %s\nsave ''\n%s", n.port, n.port+1, dir, settings), 0o600))
	n.process, n.Client = start(t, nil, append([]string{"redis-server", file}, args...)...), redis.NewClient(&redis.Options{Addr: n.address()})
	t.Cleanup(func() { _ = n.Close() })
	n.await()
	return n
}

func (n *redisNode) await() {
	eventually(n.t, func() bool { return n.Ping(n.t.Context()).Err() == nil })
}

// crash kills the server and starts it again from its last snapshot, if it has one.
func (n *redisNode) crash() {
	n.end(syscall.SIGKILL)
	n.start()
	n.await()
}

func eventually(t *testing.T, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(testbed.Patience); !condition(); time.Sleep(20 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "waited in vain")
	}
}
