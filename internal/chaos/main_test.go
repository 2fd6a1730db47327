package chaos

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"termrisk/internal/testbed/servers"
)

// What all tests share: the binary, and a Kafka cluster of two brokers, of which the first is the controller.
var (
	binary  string
	brokers [2]*servers.Broker
)

func TestMain(m *testing.M) {
	if os.Getenv("TEST_REAL") == "" {
		return
	}
	if err := prepareAndRun(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func prepareAndRun(m *testing.M) error {
	home, err := os.MkdirTemp("", "termrisk-chaos-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)
	binary = filepath.Join(home, "termrisk")
	if err := servers.Build(servers.Root(), binary); err != nil {
		return err
	}
	brokers = newBrokers(home)
	defer killBrokers()
	if err := errors.Join(brokers[0].Start(), brokers[1].Start()); err != nil {
		return err
	}
	m.Run()
	return nil
}

func newBrokers(home string) [2]*servers.Broker {
	quick := []string{"log.cleaner.backoff.ms=200", "broker.session.timeout.ms=4000", "broker.heartbeat.interval.ms=500"}
	first := &servers.Broker{Dir: filepath.Join(home, "kafka1"), Port: servers.FreePort(), Properties: quick}
	second := &servers.Broker{Dir: filepath.Join(home, "kafka2"), Port: servers.FreePort()}
	second.Properties = append([]string{
		"node.id=2",
		"process.roles=broker",
		"listeners=PLAINTEXT://" + servers.Address(second.Port),
		"controller.quorum.voters=1@" + servers.Address(first.Port+1),
	}, quick...)
	return [2]*servers.Broker{first, second}
}

func killBrokers() {
	for _, broker := range brokers {
		_ = broker.Signal(syscall.SIGKILL) // it may never have started
	}
}
