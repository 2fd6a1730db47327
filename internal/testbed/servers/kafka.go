package servers

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// KafkaScript returns the path of the script that runs Apache Kafka and its tools.
func KafkaScript() string { return filepath.Join(Root(), "scripts", "kafka.sh") }

// Broker is one Apache Kafka node. It takes seconds to start, so tests may share it, and whoever starts it stops it.
type Broker struct {
	// Dir keeps its data from one start to the next.
	Dir string
	// Port comes from FreePort. Unless Properties say otherwise, the node is its own controller, on the next port.
	Port int
	// Properties, as name=value, override the script's.
	Properties []string
}

// Start returns once the broker listens.
func (b *Broker) Start() error {
	args := append([]string{"start", b.Dir, strconv.Itoa(b.Port)}, b.Properties...)
	return Run(KafkaScript(), args...)
}

// Stop asks the broker to stop, and returns once it is gone.
func (b *Broker) Stop() error { return Run(KafkaScript(), "stop", b.Dir) }

// Signal sends a signal, and does not wait.
func (b *Broker) Signal(signal syscall.Signal) error {
	text, err := os.ReadFile(filepath.Join(b.Dir, "pid"))
	if err != nil {
		return err
	}
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil {
		return err
	}
	process, err := os.FindProcess(pid)
	if err != nil {
		return err
	}
	return process.Signal(signal)
}
