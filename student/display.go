package student

import (
	"cmp"
	"slices"
	"strings"
)

// DisplayName is what sentences and pages call the attribute: its label, or else its name in words.
func (a Attribute) DisplayName() string { return cmp.Or(a.Label, inWords(a.Name)) }

// DisplayName is what sentences and pages call an attribute, a covariate or a field.
func (r *Rules) DisplayName(name string) string {
	if at := r.FindAttribute(name); at >= 0 {
		return r.Attributes[at].DisplayName()
	}
	return inWords(name)
}

var acronyms = []string{"act", "dfw", "gpa", "sat"}

func inWords(name string) string {
	words := strings.Split(name, "_")
	for i, word := range words {
		if slices.Contains(acronyms, word) {
			words[i] = strings.ToUpper(word)
		}
	}
	return strings.Join(words, " ")
}
