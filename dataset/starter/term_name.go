package starter

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// season is a part of the calendar year, in the northern order.
type season int

const (
	noSeason season = iota
	winter
	spring
	summer
	fall
)

// termName is what can be read from a term's id, such as Fall 2024, 24/FA, 2023-24-SPRING or 202410.
type termName struct {
	year   int // the calendar year if there is a season; 0 if the id has none
	season season
	rest   []string // its other words and numbers
}

var (
	termParts    = regexp.MustCompile(`\pL+|\d+`)
	leadingYear  = regexp.MustCompile(`^(19|20)\d{2,6}$`)
	academicYear = regexp.MustCompile(`^(?:19|20)\d\d ?[-/–] ?(?:19|20)?\d\d$`)
)

func readTermName(id string) termName {
	parts := termParts.FindAllString(strings.ToLower(id), -1)
	n := termName{rest: slices.DeleteFunc(parts, func(part string) bool { return slices.Contains(termWords, part) })}
	n.takeSeason()
	yearAt := n.takeYear()
	if n.season != noSeason && yearAt < 0 {
		yearAt = n.takeShortYear()
	}
	if n.season != noSeason && yearAt >= 0 {
		n.takeSecondYear(yearAt)
	}
	n.rest = slices.DeleteFunc(n.rest, func(part string) bool { return part == "" })
	return n
}

// takeSeason, like the other steps, empties the part that it takes, so that the rest keep their neighbours.
func (n *termName) takeSeason() {
	for i, part := range n.rest {
		isNumbered := len(part) == 1 && i+1 < len(n.rest) && len(n.rest[i+1]) == 1 // S1 is the first semester, not spring
		for season, names := range seasonNames {
			if slices.Contains(names, part) && !isNumbered {
				n.season, n.rest[i] = season, ""
				return
			}
		}
	}
}

// takeYear reads the 2024 of 2024FA or of 202410, and says which part had it, or -1.
func (n *termName) takeYear() int {
	at := slices.IndexFunc(n.rest, leadingYear.MatchString)
	if at >= 0 {
		n.year, _ = strconv.Atoi(n.rest[at][:4])
		n.rest[at] = n.rest[at][4:]
	}
	return at
}

// takeShortYear reads the 24 of FA24.
func (n *termName) takeShortYear() int {
	for at, part := range n.rest {
		if date, err := time.Parse("06", part); err == nil {
			n.year, n.rest[at] = date.Year(), ""
			return at
		}
	}
	return -1
}

// takeSecondYear reads the 24 of 2023-24 or of 202324, which is the year of every season but fall.
func (n *termName) takeSecondYear(yearAt int) {
	next := strconv.Itoa(n.year + 1)
	for at := yearAt; at < min(yearAt+2, len(n.rest)); at++ {
		if n.rest[at] == next || n.rest[at] == next[2:] {
			n.rest[at] = ""
			if n.season != fall {
				n.year++
			}
			return
		}
	}
}

// compare puts names in the order of time, where both are of one style.
func (n termName) compare(other termName) int {
	return cmp.Or(cmp.Compare(n.year, other.year), cmp.Compare(n.season, other.season), slices.CompareFunc(n.rest, other.rest, compareParts))
}

// compareParts puts 9 before 10.
func compareParts(a, b string) int {
	if isNumber(a) && isNumber(b) {
		return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b))
	}
	return strings.Compare(a, b)
}

// partOfYear is the same for a term and for that of a year later. It is empty if the name does not show it.
func (n termName) partOfYear() string {
	switch {
	case n.season != noSeason:
		return seasonNames[n.season][0]
	case n.year != 0 && len(n.rest) > 0:
		return n.rest[len(n.rest)-1]
	}
	return ""
}

func (n termName) hasSeasonAndYear() bool { return n.year != 0 && n.season != noSeason }

// isWithin reports whether the name is of the same season of the same year as another.
func (n termName) isWithin(other termName) bool {
	return n.hasSeasonAndYear() && n.year == other.year && n.season == other.season
}

func isSeasonAndYear(id string) bool { return readTermName(id).hasSeasonAndYear() }

// isSeason passes over a single letter, which may as well be a sex or a grade.
func isSeason(id string) bool {
	name := readTermName(id)
	return name.season != noSeason && name.year == 0 && len(name.rest) == 0 && len(id) > 1
}

func isAcademicYear(id string) bool { return academicYear.MatchString(id) }

var twoDigits = regexp.MustCompile(`\d\d`)

// hasYear tells 2024 and 23/24 from a year of study.
func hasYear(id string) bool { return twoDigits.MatchString(id) }

// isOfOneYear reports whether an id names a single term, as PeopleSoft's 2248 does, and not one of each year.
func isOfOneYear(id string) bool { return readTermName(id).year != 0 || len(id) > 3 && isNumber(id) }

// String spells a name that has a season and a year, as 2024-FALL.
func (n termName) String() string {
	return fmt.Sprintf("%d-%s", n.year, strings.ToUpper(seasonNames[n.season][0]))
}
