// Package connection is the settings for reaching Kafka and Redis (addresses, a Login and TLS), and
// advice for when a first connection fails. It is apart from package config so that the two clients
// need know nothing of students.
package connection

// Kafka says how to reach the brokers.
type Kafka struct {
	Brokers []string `yaml:"brokers" env:"BROKERS"`
	TLS     TLS      `yaml:"tls" envPrefix:"TLS_"`
	SASL    SASL     `yaml:"sasl" envPrefix:"SASL_"`
	// Group is where offsets are mirrored for lag tools.
	Group string `yaml:"group" env:"GROUP"`
	// Partitions and Replication are for topics that termrisk creates. Replication 0 is up to 3, as the brokers allow.
	Partitions  int    `yaml:"partitions" env:"PARTITIONS"`
	Replication int    `yaml:"replication" env:"REPLICATION"`
	Compression string `yaml:"compression" env:"COMPRESSION"`
}

// SASL is a Kafka login.
type SASL struct {
	Mechanism string `yaml:"mechanism" env:"MECHANISM"`
	Login     `yaml:",inline"`
	// AllowCleartext lets the mechanism plain send the password without TLS to brokers beyond loopback.
	AllowCleartext bool `yaml:"allow_cleartext" env:"ALLOW_CLEARTEXT"`
}

// Redis says how to reach the state store.
type Redis struct {
	URL   string `yaml:"url" env:"URL"`
	Login `yaml:",inline"`
	TLS   TLS `yaml:"tls" envPrefix:"TLS_"`
	// Cluster lists nodes of a Redis Cluster, which replace the URL's host.
	Cluster  []string `yaml:"cluster" env:"CLUSTER"`
	Sentinel Sentinel `yaml:"sentinel" envPrefix:"SENTINEL_"`
}

// Sentinel finds the master, which replaces the URL's host.
type Sentinel struct {
	Master    string   `yaml:"master" env:"MASTER"`
	Addresses []string `yaml:"addresses" env:"ADDRESSES"`
	Login     `yaml:",inline"`
}
