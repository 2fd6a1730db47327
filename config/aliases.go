package config

import (
	"cmp"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"termrisk/student"
)

// Aliases maps a student's other ids to the one that termrisk uses.
type Aliases map[string][]byte

// CanonicalID returns the id under which a student's facts are kept.
func (c *Config) CanonicalID(id string) string { return cmp.Or(string(c.Aliases[id]), id) }

// readAliases reads {alias: id}, or a file with the columns alias and student_id. Its errors quote
// no id, as the service logs them.
func readAliases(node *yaml.Node, tables *tableFiles, files Files) (Aliases, error) {
	var table *Table
	var err error
	node = resolve(node)
	switch {
	case isAbsent(node):
		return nil, nil
	case node.Kind == yaml.ScalarNode:
		table, err = tables.load(&lookup{File: name{node.Value, node.Line}, Key: list{"alias"}, Value: list{"student_id"}}, files)
	default:
		table, err = inlineTable(node, func(name) error { return nil })
	}
	if err != nil {
		return nil, err
	}
	const maxChain = 100
	aliases := make(Aliases, len(table.values))
	for alias, id := range table.values {
		for steps := 0; table.values[id] != "" && table.values[id] != id; steps++ {
			id = table.values[id]
			if steps == maxChain {
				return nil, errorAt(node.Line, "aliases go round in a circle: every chain of them must end at one id")
			}
		}
		if id == "" || len(id) > student.MaxTextBytes || !utf8.ValidString(id) {
			return nil, errorAt(node.Line, "every alias needs an id of up to %d bytes of UTF-8 text", student.MaxTextBytes)
		}
		if id != alias {
			aliases[alias] = []byte(id)
		}
	}
	return aliases, nil
}
