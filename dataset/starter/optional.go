package starter

import (
	"maps"
	"slices"

	"termrisk/dataset"
)

// findOptionalTerms decides alike for a part of the year in every year, where the names show it.
func (d *draft) findOptionalTerms() {
	sizes := d.sizesByPartOfYear()
	largest := slices.Sorted(maps.Values(sizes))
	slices.Reverse(largest)
	for i, t := range d.terms {
		size, isKnown := sizes[t.name.partOfYear()]
		switch {
		case t.name.season == fall || t.name.season == spring:
		case t.name.season == summer && d.hasSeason(fall) && d.hasSeason(spring):
			t.optional = true
		case isKnown:
			t.optional = len(largest) > 2 && 2*size < largest[1]
		case i > 0 && i+1 < len(d.terms):
			t.optional = dataset.SeemsOptional(d.terms[i-1].enrolled, t.enrolled, d.terms[i+1].enrolled)
		}
	}
}

// sizesByPartOfYear gives the mean number of enrolment records.
func (d *draft) sizesByPartOfYear() map[string]int {
	sizes, counts := map[string]int{}, map[string]int{}
	for _, t := range d.terms {
		if part := t.name.partOfYear(); part != "" {
			sizes[part] += t.enrolled
			counts[part]++
		}
	}
	for part := range sizes {
		sizes[part] /= counts[part]
	}
	return sizes
}
