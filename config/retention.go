package config

import (
	"fmt"

	"termrisk/student"
)

// Retention says when the records of students who are long gone leave Redis.
type Retention struct {
	Years int `yaml:"years" env:"YEARS"` // 0 keeps everyone
	// ExpiredBefore says that the data lacks the students last seen before this term. Export writes it.
	ExpiredBefore string `yaml:"expired_before"`
}

// FirstWholeTerm is the first term that has all its students, as far as the configuration says.
func (c *Config) FirstWholeTerm() (int, error) {
	id := c.Retention.ExpiredBefore
	term := c.Rules.Calendar.Find(id)
	if id != "" && term == student.NoTerm {
		return 0, fmt.Errorf("retention.expired_before: term %q is not declared under terms", id)
	}
	return max(term, 0), nil
}
