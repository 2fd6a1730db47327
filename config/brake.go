package config

import (
	"strconv"

	"go.yaml.in/yaml/v3"
)

// Brake says when flag changes between runs wait for an operator: once an hour's would pass both a count
// and a share of the run's flags.
type Brake struct {
	Off     bool
	Changes int
	Share   float64
}

// Limit is how many changes may go out in an hour, after a run that flagged so many.
func (b Brake) Limit(flagged int) int {
	const rounding = 1e-9 // so that 30% of 200 is 60
	return max(b.Changes, int(b.Share*float64(flagged)+rounding))
}

// readBrake reads flags.brake: off, a share, a count, or a mapping with changes and share.
func readBrake(node *yaml.Node) (Brake, error) {
	brake := Brake{Changes: 50, Share: 0.30}
	node = resolve(node)
	if isAbsent(node) {
		return brake, nil
	}
	if node.Kind == yaml.MappingNode {
		err := eachPair(node, func(key, value *yaml.Node) error { return brake.set(key.Value, resolve(value)) })
		return brake, err
	}
	var isOn bool
	if node.Decode(&isOn) == nil {
		brake.Off = !isOn
		return brake, nil
	}
	key := "share"
	if _, err := strconv.Atoi(node.Value); err == nil {
		key = "changes"
	}
	err := brake.set(key, node)
	return brake, err
}

func (b *Brake) set(key string, value *yaml.Node) (err error) {
	switch key {
	case "changes":
		if b.Changes, err = strconv.Atoi(value.Value); err != nil || b.Changes < 1 {
			return errorAt(value.Line, "flags.brake's changes must be a whole number above zero, such as 50")
		}
	case "share":
		if b.Share = parseShare(value.Value); b.Share == 0 {
			return errorAt(value.Line, "flags.brake must be off, or have a share of the flags, such as 30%%")
		}
	default:
		return errorAt(value.Line, "unknown key %q; flags.brake has changes and share", key)
	}
	return nil
}
