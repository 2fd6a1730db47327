package config

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"

	"termrisk/internal/connection"
)

// Connections is the part of the file that TERMRISK_* variables can override.
type Connections struct {
	Namespace string           `yaml:"namespace" env:"NAMESPACE"`
	Kafka     kafkaSection     `yaml:"kafka" envPrefix:"KAFKA_"`
	Redis     connection.Redis `yaml:"redis" envPrefix:"REDIS_"`
	HTTP      HTTP             `yaml:"http" envPrefix:"HTTP_"`
	Console   Console          `yaml:"console" envPrefix:"CONSOLE_"`
	Retention Retention        `yaml:"retention" envPrefix:"RETENTION_"`
}

// kafkaSection is the file's kafka key.
type kafkaSection struct {
	connection.Kafka `yaml:",inline"`
	Topics           Topics `yaml:"topics"`
}

// HTTP is where the service answers probes and scrapes.
type HTTP struct {
	Listen string `yaml:"listen" env:"LISTEN"`
}

func defaultConnections() Connections {
	return Connections{
		Namespace: "campus",
		Kafka:     kafkaSection{Kafka: connection.Kafka{Brokers: []string{"127.0.0.1:9092"}, Partitions: 6, Compression: "snappy"}},
		Redis:     connection.Redis{URL: "redis://127.0.0.1:6379/0"},
		HTTP:      HTTP{Listen: "127.0.0.1:8080"},
	}
}

// complete checks the settings and fills in the names that follow from the namespace. Files are
// opened only on connecting, so that commands on data folders need no secrets.
func (c *Connections) complete() error {
	k := &c.Kafka
	k.Group = cmp.Or(k.Group, c.Namespace+".termrisk")
	k.SASL.Mechanism = strings.ToLower(k.SASL.Mechanism)
	switch {
	case !namespacePattern.MatchString(c.Namespace):
		return fmt.Errorf("namespace %q must be up to 100 letters, digits, dots, hyphens and underscores", c.Namespace)
	case len(k.Brokers) == 0:
		return errors.New("kafka.brokers is empty")
	case k.Partitions < 1 || k.Partitions > 1000 || k.Replication < 0 || k.Replication > 100:
		return errors.New("kafka.partitions must be from 1 to 1000, and kafka.replication from 1 to 100")
	case !slices.Contains([]string{"none", "gzip", "snappy", "lz4", "zstd"}, k.Compression):
		return errors.New("kafka.compression must be none, gzip, snappy, lz4 or zstd")
	case !slices.Contains([]string{"", "plain", "scram-sha-256", "scram-sha-512"}, k.SASL.Mechanism):
		return errors.New("kafka.sasl.mechanism must be plain, scram-sha-256 or scram-sha-512")
	case (k.SASL.Mechanism == "") != (k.SASL.Username == ""):
		return errors.New("kafka.sasl needs both mechanism and username")
	case (c.Redis.Sentinel.Master == "") != (len(c.Redis.Sentinel.Addresses) == 0):
		return errors.New("redis.sentinel needs both master and addresses")
	case c.Redis.Sentinel.Master != "" && len(c.Redis.Cluster) > 0:
		return errors.New("redis.sentinel and redis.cluster cannot both be set")
	case c.Retention.Years < 0 || c.Retention.Years > 100:
		return errors.New("retention.years must be from 1 to 100, or 0 to keep everyone")
	}
	return errors.Join(
		checkAddresses("kafka.brokers", k.Brokers...), checkAddresses("http.listen", c.HTTP.Listen),
		checkAddresses("redis.cluster", c.Redis.Cluster...), checkAddresses("redis.sentinel.addresses", c.Redis.Sentinel.Addresses...),
		k.Topics.complete(c.Namespace), c.Console.complete(c.Namespace, &k.Topics),
	)
}

func checkAddresses(key string, addresses ...string) error {
	for i, address := range addresses {
		if _, port, err := net.SplitHostPort(address); err != nil || port == "" || strings.ContainsAny(address, "/@ ") {
			return fmt.Errorf("%s: address %d must have the form host:port", key, i+1)
		}
	}
	return nil
}
