package config

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"termrisk/scoring"
)

type flags struct {
	Capacity  name            `yaml:"capacity"`
	PerGroup  located[bool]   `yaml:"per_group"`
	Groups    map[string]name `yaml:"groups"`
	Hazard    name            `yaml:"hazard"`
	Precision name            `yaml:"precision"`
	BestF1    located[bool]   `yaml:"best_f1"`
	Horizon   located[int]    `yaml:"horizon"`
	Brake     yaml.Node       `yaml:"brake"`
}

func (f *flags) policy() (p scoring.Policy, err error) {
	p = scoring.Policy{PerGroup: f.PerGroup.value, BestF1: f.BestF1.value, Horizon: f.Horizon.value}
	chosen := []bool{f.Capacity.line > 0 || p.PerGroup || len(f.Groups) > 0, f.Hazard.line > 0, f.Precision.line > 0, p.BestF1}
	if len(slices.DeleteFunc(chosen, func(is bool) bool { return !is })) > 1 {
		return p, errorAt(max(f.Hazard.line, f.Precision.line, f.BestF1.line), "flags takes one policy: capacity (with per_group or groups), hazard, precision or best_f1")
	}
	if f.Hazard.line > 0 {
		p.Hazard = parseShare(f.Hazard.value)
		if p.Hazard == 0 {
			return p, errorAt(f.Hazard.line, "flags.hazard must be a chance above zero, such as 10%% or 0.1")
		}
	}
	if f.Precision.line > 0 {
		percent := 100 * parseShare(f.Precision.value)
		p.Precision = int(math.Round(percent))
		if p.Precision == 0 || math.Abs(percent-float64(p.Precision)) > 1e-9 {
			return p, errorAt(f.Precision.line, "flags.precision must be a whole percentage from 1%% to 100%%, such as 30%%")
		}
	}
	if f.Horizon.line > 0 && (!p.NeedsCutoffs() || p.Horizon < 1 || p.Horizon > scoring.MaxHorizon) {
		return p, errorAt(f.Horizon.line, "flags.horizon is from 1 to %d terms, and goes with precision or best_f1", scoring.MaxHorizon)
	}
	return p, f.capacities(&p)
}

func (f *flags) capacities(p *scoring.Policy) (err error) {
	if f.Capacity.line == 0 {
		f.Capacity.value = "15%"
	}
	if p.Capacity, err = scoring.ParseCapacity(f.Capacity.value); err != nil {
		return errorAt(f.Capacity.line, "flags.capacity: %w", err)
	}
	if len(f.Groups) > 0 {
		p.Groups = map[string]scoring.Capacity{}
	}
	for _, group := range slices.Sorted(maps.Keys(f.Groups)) {
		if p.Groups[group], err = scoring.ParseCapacity(f.Groups[group].value); err != nil {
			return errorAt(f.Groups[group].line, "flags.groups: %q: %w", group, err)
		}
	}
	return nil
}

// parseShare reads "10%" or "0.1". It returns 0 unless the share is above 0 and at most 1.
func parseShare(text string) float64 {
	if number, isPercent := strings.CutSuffix(text, "%"); isPercent {
		text = strings.TrimSpace(number) + "e-2" // exact, where dividing by 100 is not
	}
	if share, err := strconv.ParseFloat(text, 64); err == nil && share > 0 && share <= 1 {
		return share
	}
	return 0
}
