package starter

import (
	"slices"
	"strings"

	"termrisk/student"
)

// marks is what the grades of every source were found to be.
type marks struct {
	numbers []float64
	letters []string // in upper case
}

func (d *draft) marks() (m marks) {
	for _, s := range d.of(student.Grades) {
		for _, mark := range s.column("grade").values {
			if x, ok := readNumber(mark); ok {
				m.numbers = append(m.numbers, x)
			} else if !slices.Contains(m.letters, strings.ToUpper(mark)) {
				m.letters = append(m.letters, strings.ToUpper(mark))
			}
		}
	}
	return m
}

func (d *draft) writeScale(p *page) {
	sources := d.of(student.Grades)
	if len(sources) == 0 {
		return
	}
	m := d.marks()
	p.line("")
	p.line("grades:")
	switch {
	case isPDP(sources[0].table) && m.arePDPCodes():
		writePDPScale(p, m)
	case len(m.numbers) > 0:
		writeNumericScale(p, slices.Min(m.numbers), slices.Max(m.numbers))
		writeLettersBesideNumbers(p, m.letters)
	default:
		p.line("  preset: us   # one of %s", strings.Join(student.PresetNames, ", "))
		writeLetters(p, slices.DeleteFunc(m.letters, isUSLetter))
	}
	p.line("  retakes: all   # or latest, or best: which attempts at a course count in cumulative_gpa")
}

func writeNumericScale(p *page, low, high float64) {
	if p.isTrial {
		p.line("  numeric: {min: -1e6, max: 1e6, pass: 0}")
	}
	p.line("  # TODO: declare the scale of the numbers, which run from %g to %g here. If the lowest is the best, add best: low.", low, high)
	p.line("  # numeric: {min: , max: , pass: }")
	p.line("  # preset: uk   # or take one of %s", strings.Join(student.PresetNames, ", "))
}

func isUSLetter(mark string) bool {
	_, ok := student.USLetters()[mark]
	return ok
}

// writeLettersBesideNumbers asks about all or none, since a table with no preset replaces the usual letters.
func writeLettersBesideNumbers(p *page, letters []string) {
	needsPoints := func(mark string) bool { return !isUSLetter(mark) || student.USLetters()[mark].Points > 0 }
	if slices.ContainsFunc(letters, needsPoints) {
		writeLetters(p, letters)
	}
}

// writeLetters lists the marks that only the college can explain.
func writeLetters(p *page, unknown []string) {
	if len(unknown) > 0 {
		p.line("  letters:     # added to the preset, if there is one")
	}
	writeUnknownMarks(p, unknown)
}

func writeUnknownMarks(p *page, unknown []string) {
	const maxListed = 50
	if len(unknown) > 0 {
		p.line("    # TODO: give each its points, or {pass: true}, {pass: false} or {attempted: false}.")
	}
	for _, mark := range unknown[:min(len(unknown), maxListed)] {
		if p.isTrial {
			p.line("    %s: 1", scalar(mark))
		} else {
			p.line("    # %s:", scalar(mark))
		}
	}
}
