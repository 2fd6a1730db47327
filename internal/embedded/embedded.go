// Package embedded runs stand-ins for Kafka and Redis inside the process, on loopback and in memory.
package embedded

import (
	"fmt"

	"github.com/alicebob/miniredis/v2"
	"github.com/twmb/franz-go/pkg/kfake"

	"termrisk/config"
	"termrisk/internal/connection"
)

// Servers is one Kafka broker and one Redis.
type Servers struct {
	Kafka *kfake.Cluster
	Redis *miniredis.Miniredis
}

// Start starts both on free ports.
func Start(options ...kfake.Opt) (*Servers, error) {
	kafka, err := kfake.NewCluster(append([]kfake.Opt{kfake.NumBrokers(1)}, options...)...)
	if err != nil {
		return nil, fmt.Errorf("starting the embedded Kafka: %w", err)
	}
	redis, err := miniredis.Run()
	if err != nil {
		kafka.Close()
		return nil, fmt.Errorf("starting the embedded Redis: %w", err)
	}
	return &Servers{kafka, redis}, nil
}

// Point replaces a configuration's connections, whatever the file or the environment said, with these servers.
func (s *Servers) Point(cfg *config.Config) {
	cfg.Kafka.Brokers = s.Kafka.ListenAddrs()
	cfg.Kafka.TLS = connection.TLS{}
	cfg.Kafka.SASL = connection.SASL{}
	cfg.Kafka.Replication = 0
	cfg.Redis = connection.Redis{URL: "redis://" + s.Redis.Addr() + "/0"}
	cfg.HTTP.Listen = "127.0.0.1:0"
}

// Close stops both, and their data is gone.
func (s *Servers) Close() {
	s.Kafka.Close()
	s.Redis.Close()
}
