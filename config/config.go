// Package config reads the YAML file and the TERMRISK_* variables. A Config is built and checked
// whole, so nothing later has to doubt it.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"

	"github.com/caarlos0/env/v11"
	"go.yaml.in/yaml/v3"

	"termrisk/scoring"
	"termrisk/student"
)

// Config is a checked configuration.
type Config struct {
	Namespace string
	Rules     *student.Rules
	Policy    scoring.Policy
	Kafka     Kafka
	Redis     Redis
	HTTP      HTTP
}

// file is the YAML document.
type file struct {
	Connections `yaml:",inline"`
	Timezone    located[string] `yaml:"timezone"`
	CensusDays  located[int]    `yaml:"census_days"`
	Terms       []term          `yaml:"terms"`
	Grades      grades          `yaml:"grades"`
	Attributes  yaml.Node       `yaml:"attributes"` // a node, to keep the declared order
	Covariates  *[]name         `yaml:"covariates"`
	Graduates   *bool           `yaml:"graduates"`
	Flags       flags           `yaml:"flags"`
}

// maxFileBytes is room for tens of thousands of terms.
const maxFileBytes = 4 << 20

// Load reads the configuration file at path.
func Load(path string) (*Config, error) {
	in, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the configuration: %w", err)
	}
	defer in.Close()
	text, err := io.ReadAll(io.LimitReader(in, maxFileBytes+1))
	if err != nil {
		return nil, fmt.Errorf("cannot read the configuration: %w", err)
	}
	if len(text) > maxFileBytes {
		return nil, fmt.Errorf("%s: a configuration may have at most %d MiB", path, maxFileBytes>>20)
	}
	config, err := Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return config, nil
}

// Parse reads a configuration from YAML text. TERMRISK_* variables override its connection settings.
func Parse(text []byte) (*Config, error) {
	f := file{Connections: defaultConnections(), Timezone: located[string]{value: "UTC"}, CensusDays: located[int]{value: 14}}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&f); err != nil && !errors.Is(err, io.EOF) {
		return nil, reword(err)
	}
	if err := env.ParseWithOptions(&f.Connections, env.Options{Prefix: "TERMRISK_"}); err != nil {
		return nil, fmt.Errorf("TERMRISK_* variables: %w", err)
	}
	if err := f.complete(); err != nil {
		return nil, err
	}
	rules, err := f.rules()
	if err != nil {
		return nil, err
	}
	policy, err := f.Flags.policy()
	if err != nil {
		return nil, err
	}
	return &Config{Namespace: f.Namespace, Rules: rules, Policy: policy, Kafka: f.Kafka, Redis: f.Redis, HTTP: f.HTTP}, nil
}

var namespacePattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$`)
