package config

import (
	"math"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"termrisk/student"
)

type grades struct {
	Numeric *struct {
		Min  located[float64] `yaml:"min"`
		Max  located[float64] `yaml:"max"`
		Pass located[float64] `yaml:"pass"`
	} `yaml:"numeric"`
	Letters yaml.Node `yaml:"letters"` // a preset's name, or a table
}

// letter is a table entry in full. A bare number stands for its points.
type letter struct {
	Points    *float64 `yaml:"points"`
	Pass      *bool    `yaml:"pass"`      // by default, if it has points above zero
	Attempted *bool    `yaml:"attempted"` // by default, yes
	Low       bool     `yaml:"low"`
}

func (g *grades) scale() (scale student.Scale, err error) {
	if n := g.Numeric; n != nil {
		line := max(n.Min.line, n.Max.line, n.Pass.line)
		if n.Min.line == 0 || n.Max.line == 0 || n.Pass.line == 0 {
			return scale, errorAt(line, "grades.numeric needs min, max and pass")
		}
		if ordered := n.Min.value < n.Max.value && n.Min.value <= n.Pass.value && n.Pass.value <= n.Max.value; !ordered {
			return scale, errorAt(line, "grades.numeric needs min below max, and pass between them")
		}
		scale.Numeric = &student.NumericScale{Min: n.Min.value, Max: n.Max.value, Pass: n.Pass.value}
	}
	switch {
	case g.Letters.Kind == yaml.MappingNode:
		scale.Letters, err = letterTable(&g.Letters)
	case g.Letters.IsZero() || g.Letters.Value == "us":
		scale.Letters = student.USLetters()
	default:
		err = errorAt(g.Letters.Line, "grades.letters must be us, or a table such as {A: 4, P: {pass: true}}")
	}
	return scale, err
}

func letterTable(table *yaml.Node) (map[string]student.Grade, error) {
	letters := map[string]student.Grade{}
	for pair := range slices.Chunk(table.Content, 2) {
		mark, entry := strings.ToUpper(pair[0].Value), letter{}
		var into any = &entry
		if pair[1].Kind == yaml.ScalarNode {
			into = &entry.Points
		}
		if err := decodeMapping(pair[1], into, "points", "pass", "attempted", "low"); err != nil {
			return nil, err
		}
		if _, twice := letters[mark]; twice {
			return nil, errorAt(pair[0].Line, "grade %s is listed twice; letter case does not count", mark)
		}
		grade := student.Grade{Points: math.NaN(), Attempted: entry.Attempted == nil || *entry.Attempted, Low: entry.Low}
		if entry.Points != nil {
			grade.Points, grade.Passed = *entry.Points, *entry.Points > 0
		}
		if entry.Pass != nil {
			grade.Passed = *entry.Pass
		}
		letters[mark] = grade
	}
	return letters, nil
}
