package config

import (
	"errors"
	"fmt"
	"path"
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
	if _, whole := any(l.value).(int); whole && node.ShortTag() == "!!float" && strings.Trim(path.Ext(node.Value), ".0") != "" {
		return errorAt(node.Line, "expected a whole number") // the library would drop the fraction
	}
	return node.Decode(&l.value)
}

type name = located[string]

// list is one text or several.
type list []string

func (l *list) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*l = list{node.Value}
		return nil
	}
	if node.Kind != yaml.SequenceNode || len(node.Content) == 0 {
		return errorAt(node.Line, "expected a value, or a list such as [a, b]")
	}
	*l = make(list, len(node.Content))
	for i, item := range node.Content { // one by one, as the library would drop a null
		if err := item.Decode(&(*l)[i]); err != nil {
			return err
		}
	}
	return nil
}

func (l list) String() string { return strings.Join(l, ", ") }

// choose returns the position of a word among its choices, in any letter case, or 0 if it is absent.
func choose[T ~string](word name, key string, choices ...T) (int, error) {
	var words list
	for i, choice := range choices {
		if word.value == "" || strings.EqualFold(word.value, string(choice)) {
			return i, nil
		}
		words = append(words, string(choice))
	}
	return 0, errorAt(word.line, "%s must be one of %s", key, words)
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isAbsent(node *yaml.Node) bool { return node.IsZero() || node.ShortTag() == "!!null" }

// eachPair visits a mapping in its order, then what it merges in with <<. Keys are as they were
// typed, so 007 and N stay text.
func eachPair(node *yaml.Node, visit func(key, value *yaml.Node) error) error {
	seen := map[string]bool{}
	queue := []*yaml.Node{resolve(node)}
	for i := 0; i < len(queue); i++ {
		if queue[i].Kind != yaml.MappingNode && !isAbsent(queue[i]) {
			return errorAt(queue[i].Line, "expected keys with values, such as {key: value}")
		}
		for pair := range slices.Chunk(queue[i].Content, 2) {
			switch key, value := resolve(pair[0]), resolve(pair[1]); {
			case key.ShortTag() == "!!merge":
				merged := []*yaml.Node{value}
				if value.Kind == yaml.SequenceNode {
					merged = value.Content
				}
				for _, other := range merged {
					if !slices.Contains(queue, resolve(other)) {
						queue = append(queue, resolve(other))
					}
				}
			case !seen[key.Value]:
				seen[key.Value] = true
				if err := visit(key, value); err != nil {
					return err
				}
			case i == 0:
				return errorAt(key.Line, "this key is listed twice")
			}
		}
	}
	return nil
}

func errorAt(line int, format string, args ...any) error {
	if line == 0 {
		return fmt.Errorf(format, args...)
	}
	return fmt.Errorf("line %d: %w", line, fmt.Errorf(format, args...))
}

// decodeMapping decodes a node that may have only the given keys. The library checks keys only
// for whole documents.
func decodeMapping(node *yaml.Node, into any, keys ...string) error {
	if resolve(node).Kind == yaml.MappingNode {
		if err := eachPair(node, func(key, _ *yaml.Node) error {
			if !slices.Contains(keys, key.Value) {
				return errorAt(key.Line, "unknown key %q; the keys here are %s", key.Value, list(keys))
			}
			return nil
		}); err != nil {
			return err
		}
	}
	return reword(node.Decode(into))
}

var (
	unknownKey = regexp.MustCompile(`field (.*) not found in type .*`)
	wrongType  = regexp.MustCompile("(?s)cannot unmarshal !!(\\w+)(?: `.*`)? into (.*)")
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

var strayCharacters = []struct {
	pattern *regexp.Regexp
	advice  string
}{
	{regexp.MustCompile(`^ *\t`), "is indented with a tab; use spaces"},
	{regexp.MustCompile("^```"), "is a Markdown fence; remove it"},
	{regexp.MustCompile("^[^#]*\u00a0"), "has a no-break space; type an ordinary one"},
}

// hint adds to a syntax error what may have caused it and is hard to see.
func hint(err error, text []byte) error {
	if !strings.HasPrefix(err.Error(), "yaml: ") {
		return err
	}
	for i, line := range strings.Split(string(text), "\n") {
		for _, stray := range strayCharacters {
			if stray.pattern.MatchString(line) {
				return fmt.Errorf("%w (line %d %s)", err, i+1, stray.advice)
			}
		}
	}
	return err
}

func describeType(goType string) string {
	switch {
	case strings.HasPrefix(goType, "[]"):
		return "a list, such as [a, b]"
	case goType == "bool":
		return "true or false"
	case goType == "int":
		return "a whole number, without quotes"
	case goType == "float64":
		return "a number, without quotes"
	case goType == "string":
		return "a single value"
	}
	return "keys with values, such as {key: value}"
}
