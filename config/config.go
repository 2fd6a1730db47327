// Package config reads the YAML file and the TERMRISK_* variables. A [Config] is built and checked
// whole, so nothing later has to doubt it.
//
// It holds the college's rules, the policy for flags, the connections and the [Topics]. A [Source] says
// how to read records that are not in the native format, with a [FieldRule] for each field and a [Table]
// for each set of codes. [Aliases] gives the one id of a student who has several.
package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"

	"github.com/caarlos0/env/v11"
	"go.yaml.in/yaml/v3"

	"termrisk/internal/connection"
	"termrisk/scoring"
	"termrisk/student"
)

// Config is a checked configuration.
type Config struct {
	Namespace string
	Rules     *student.Rules
	Policy    scoring.Policy
	Brake     Brake
	Kafka     connection.Kafka
	Topics    Topics
	Redis     connection.Redis
	HTTP      HTTP
	Console   Console
	Retention Retention

	Sources        []Source
	Files          Files
	Aliases        Aliases
	ExactIDs       bool // ids and codes that differ only by letter case or leading zeros are meant to
	SchemaRegistry SchemaRegistry
	TableFiles     []string // the names of the files that aliases and lookups were read from
}

// file is the YAML document.
type file struct {
	Connections `yaml:",inline"`
	Timezone    located[string] `yaml:"timezone"`
	CensusDays  located[int]    `yaml:"census_days"`
	Terms       []term          `yaml:"terms"`
	Grades      grades          `yaml:"grades"`
	Attendance  attendance      `yaml:"attendance"`
	Fees        fees            `yaml:"fees"`
	Attributes  yaml.Node       `yaml:"attributes"` // a node, to keep the declared order
	Covariates  *[]name         `yaml:"covariates"`
	Graduates   *bool           `yaml:"graduates"`
	Seasons     *bool           `yaml:"seasons"`
	Flags       flags           `yaml:"flags"`

	Sources        []source       `yaml:"sources"`
	Files          files          `yaml:"files"`
	Aliases        yaml.Node      `yaml:"aliases"`
	ExactIDs       bool           `yaml:"exact_ids"`
	ExactCourses   *bool          `yaml:"exact_courses"`
	SchemaRegistry SchemaRegistry `yaml:"schema_registry"`
}

const variablePrefix = "TERMRISK_"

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
	config, err := parse(text, filepath.Dir(path))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return config, nil
}

// Parse reads a configuration from YAML text. TERMRISK_* variables override its connection settings.
func Parse(text []byte) (*Config, error) { return parse(text, ".") }

// parse looks in dir for the tables that the text names.
func parse(text []byte, dir string) (*Config, error) {
	f := file{Connections: defaultConnections(), Timezone: located[string]{value: "UTC"}, CensusDays: located[int]{value: 14}}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&f); err != nil && !errors.Is(err, io.EOF) {
		return nil, hint(reword(err), text)
	}
	var more yaml.Node
	if err := decoder.Decode(&more); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	} else if len(more.Content) > 0 && !isAbsent(more.Content[0]) {
		return nil, errorAt(more.Line, "a second document starts here; remove the ---")
	}
	if err := cmp.Or(
		env.ParseWithOptions(&f.Connections, env.Options{Prefix: variablePrefix}),
		env.ParseWithOptions(&f.SchemaRegistry, env.Options{Prefix: variablePrefix + "SCHEMA_REGISTRY_"}),
	); err != nil {
		return nil, fmt.Errorf("TERMRISK_* variables: %w", err)
	}
	if err := cmp.Or(f.complete(), f.SchemaRegistry.check()); err != nil {
		return nil, err
	}
	rules, err := f.rules()
	if err != nil {
		return nil, err
	}
	rules.Scale.ExactCourses = rules.Scale.Retakes != student.AllAttempts && *cmp.Or(f.ExactCourses, &f.ExactIDs)
	policy, err := f.Flags.policy()
	if err != nil {
		return nil, err
	}
	c := &Config{
		Namespace: f.Namespace, Rules: rules, Policy: policy, Kafka: f.Kafka.Kafka, Topics: f.Kafka.Topics, Redis: f.Redis,
		HTTP: f.HTTP, Console: f.Console, Retention: f.Retention, SchemaRegistry: f.SchemaRegistry, ExactIDs: f.ExactIDs,
	}
	if c.Brake, err = readBrake(&f.Flags.Brake); err != nil {
		return nil, err
	}
	if c.Files, err = f.Files.over(Files{}); err != nil {
		return nil, err
	}
	tables := &tableFiles{dir: dir, read: map[string]*Table{}}
	if c.Aliases, err = readAliases(&f.Aliases, tables, c.Files); err != nil {
		return nil, err
	}
	if c.Sources, err = f.sources(c, tables); err != nil {
		return nil, err
	}
	c.nameOptional()
	c.TableFiles = tables.names
	return c, nil
}

var namespacePattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$`)
