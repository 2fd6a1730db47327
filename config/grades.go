package config

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"termrisk/student"
)

type grades struct {
	Preset  name      `yaml:"preset"`
	Numeric *numeric  `yaml:"numeric"`
	Letters yaml.Node `yaml:"letters"` // a preset's name, or a table
	Retakes name      `yaml:"retakes"`

	Repeatable   list             `yaml:"repeatable"`
	BlankCredits located[float64] `yaml:"blank_credits"`
}

type numeric struct {
	Min   located[float64] `yaml:"min"`
	Max   located[float64] `yaml:"max"`
	Pass  located[float64] `yaml:"pass"`
	Best  name             `yaml:"best"`
	Bands yaml.Node        `yaml:"bands"`
}

// letter is a table entry in full. A bare number stands for its points.
type letter struct {
	Points    *float64 `yaml:"points"`
	Pass      *bool    `yaml:"pass"`      // by default, as its points say
	Attempted *bool    `yaml:"attempted"` // by default, yes
	Low       bool     `yaml:"low"`
}

const maxPoints = 1e6

var presetList = strings.Join(student.PresetNames, ", ")

func (g *grades) scale() (student.Scale, error) {
	scale, ok := student.Preset(strings.ToLower(cmp.Or(g.Preset.value, "us")))
	if !ok {
		return scale, errorAt(g.Preset.line, "grades.preset must be one of %s", presetList)
	}
	var err error
	if g.Numeric != nil {
		if scale.Numeric, err = g.Numeric.scale(); err != nil {
			return scale, err
		}
	}
	if err := g.setLetters(&scale); err != nil {
		return scale, err
	}
	if g.Numeric != nil {
		for _, band := range scale.Numeric.Bands {
			if _, ok := scale.Letters[band.Mark]; !ok {
				return scale, errorAt(g.Numeric.Bands.Line, "grades.numeric.bands names %s, which is not under grades.letters", band.Mark)
			}
		}
	}
	if blank := g.BlankCredits; blank.line > 0 {
		if !(0 <= blank.value && blank.value <= student.MaxCredits) {
			return scale, errorAt(blank.line, "grades.blank_credits must be from 0 to %d", student.MaxCredits)
		}
		scale.BlankCredits = &blank.value
	}
	scale.Repeatable = g.Repeatable
	retakes, err := choose(g.Retakes, "grades.retakes", "all", "latest", "best")
	scale.Retakes = student.Retakes(retakes)
	return scale, err
}

func (g *grades) setLetters(scale *student.Scale) error {
	switch letters := resolve(&g.Letters); {
	case letters.Kind == yaml.MappingNode:
		if g.Preset.value == "" {
			clear(scale.Letters)
		}
		return addLetters(scale, letters)
	case !isAbsent(letters):
		preset, ok := student.Preset(strings.ToLower(letters.Value))
		if !ok {
			return errorAt(letters.Line, "grades.letters must be one of %s, or a table such as {A: 4, P: {pass: true}}", presetList)
		}
		scale.Letters = preset.Letters
	case g.Preset.value == "" && scale.NumbersArePoints() && (scale.Numeric.Max > 5 || scale.LowIsBest()):
		// Among percentages, an A worth 4 would be a disaster. Such letters are refused until given points.
		maps.DeleteFunc(scale.Letters, func(_ string, grade student.Grade) bool {
			return grade.Points > 0 || grade.Points == 0 && scale.LowIsBest()
		})
	}
	return nil
}

func (n *numeric) scale() (*student.NumericScale, error) {
	line := max(n.Min.line, n.Max.line, n.Pass.line, n.Best.line, n.Bands.Line)
	banded := !isAbsent(&n.Bands)
	if n.Min.line == 0 || n.Max.line == 0 || n.Pass.line == 0 && !banded {
		return nil, errorAt(line, "grades.numeric needs min, max and pass")
	}
	s := &student.NumericScale{Min: n.Min.value, Max: n.Max.value, Pass: n.Pass.value}
	if ordered := -maxPoints <= s.Min && s.Min < s.Max && s.Max <= maxPoints && (banded || s.Min <= s.Pass && s.Pass <= s.Max); !ordered {
		return nil, errorAt(line, "grades.numeric needs min below max, and pass between them; if the lowest number is the best grade, add best: low")
	}
	best, err := choose(n.Best, "grades.numeric.best", "high", "low")
	s.LowIsBest = best == 1
	if err != nil || !banded {
		return s, err
	}
	err = eachPair(&n.Bands, func(mark, value *yaml.Node) error {
		from, ok := student.ParseNumber(value.Value)
		if !ok || from < s.Min || from > s.Max || slices.ContainsFunc(s.Bands, func(b student.Band) bool { return b.From == from }) {
			return errorAt(mark.Line, "band %s needs its own lowest number, between min and max", mark.Value)
		}
		s.Bands = append(s.Bands, student.Band{From: from, Mark: strings.ToUpper(mark.Value)})
		return nil
	})
	slices.SortFunc(s.Bands, func(a, b student.Band) int { return cmp.Compare(b.From, a.From) })
	if err == nil && (len(s.Bands) == 0 || s.Bands[len(s.Bands)-1].From != s.Min) {
		err = errorAt(n.Bands.Line, "grades.numeric.bands needs a band that starts at min")
	}
	return s, err
}

func addLetters(scale *student.Scale, table *yaml.Node) error {
	listed := map[string]bool{}
	return eachPair(table, func(key, value *yaml.Node) error {
		mark := strings.ToUpper(strings.TrimSpace(key.Value))
		entry := letter{}
		var into any = &entry
		if value.Kind == yaml.ScalarNode {
			into = &entry.Points
		}
		if err := decodeMapping(value, into, "points", "pass", "attempted", "low"); err != nil {
			return err
		}
		grade := student.Grade{Points: math.NaN(), Attempted: entry.Attempted == nil || *entry.Attempted, Low: entry.Low}
		if entry.Points != nil {
			grade.Points = *entry.Points
			grade.Passed = *entry.Points > 0
			if scale.NumbersArePoints() && (scale.LowIsBest() || scale.Numeric.Max > 5) {
				grade.Passed = scale.Numeric.Passes(grade.Points)
			}
		}
		switch {
		case listed[mark]:
			return errorAt(key.Line, "grade %s is listed twice; letter case does not count", mark)
		case entry.Points != nil && !(math.Abs(grade.Points) <= maxPoints):
			return errorAt(key.Line, "the points of grade %s are out of range", mark)
		case entry.Points == nil && entry.Pass == nil && grade.Attempted:
			return errorAt(key.Line, "grade %s needs points, pass (true or false) or attempted: false", mark)
		case entry.Pass != nil:
			grade.Passed = *entry.Pass
		}
		scale.Letters[mark] = grade
		listed[mark] = true
		return nil
	})
}
