package config

import "termrisk/scoring"

type flags struct {
	Capacity name `yaml:"capacity"`
	PerGroup bool `yaml:"per_group"`
}

func (f *flags) policy() (scoring.Policy, error) {
	if f.Capacity.line == 0 {
		f.Capacity.value = "15%"
	}
	capacity, err := scoring.ParseCapacity(f.Capacity.value)
	if err != nil {
		return scoring.Policy{}, errorAt(f.Capacity.line, "flags.capacity: %w", err)
	}
	return scoring.Policy{Capacity: capacity, PerGroup: f.PerGroup}, nil
}
