package config

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// located is a scalar that remembers its line, for errors found after decoding.
type located[T any] struct {
	value T
	line  int // 0 if the key is absent
}

func (l *located[T]) UnmarshalYAML(node *yaml.Node) error {
	l.line = node.Line
	return node.Decode(&l.value)
}

type name = located[string]

func errorAt(line int, format string, args ...any) error {
	if line == 0 {
		return fmt.Errorf(format, args...)
	}
	return fmt.Errorf("line %d: %w", line, fmt.Errorf(format, args...))
}

// decodeMapping decodes a node that may have only the given keys. The library checks keys only
// for whole documents.
func decodeMapping(node *yaml.Node, into any, keys ...string) error {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
		if key := node.Content[i]; !slices.Contains(keys, key.Value) && key.Value != "<<" {
			return errorAt(key.Line, "unknown key %q; the keys here are %s", key.Value, strings.Join(keys, ", "))
		}
	}
	return reword(node.Decode(into))
}

var (
	unknownKey = regexp.MustCompile(`field (.*) not found in type .*`)
	wrongType  = regexp.MustCompile("cannot unmarshal !!(\\w+)(?: `.*`)? into (.*)")
)

// reword turns the library's errors, which speak of Go types and may quote a secret, into the user's terms.
func reword(err error) error {
	var typeError *yaml.TypeError
	if !errors.As(err, &typeError) {
		return err
	}
	var problems []error
	for _, problem := range typeError.Errors {
		if found := wrongType.FindStringSubmatch(problem); found != nil {
			problem = strings.Replace(problem, found[0], "expected "+describeType(found[2]), 1)
		}
		problems = append(problems, errors.New(unknownKey.ReplaceAllString(problem, `unknown key "$1"`)))
	}
	return errors.Join(problems...)
}

func describeType(goType string) string {
	switch {
	case strings.HasPrefix(goType, "[]"):
		return "a list, such as [a, b]"
	case goType == "bool":
		return "true or false"
	case goType == "int":
		return "a whole number"
	case goType == "float64":
		return "a number"
	case goType == "string":
		return "a single value"
	}
	return "keys with values, such as {key: value}"
}
