package starter

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"termrisk/student"
)

// find gives the columns that make up a field, by their names or else by their values.
func (t *table) find(spec *student.FieldSpec) []*column {
	named := t.named(spec.Columns)
	switch {
	case spec.Type == student.TypeID:
		return only(t.studentID(named))
	case spec.Type == student.TypeWord:
		return only(t.status(spec, named))
	case spec.Type == student.TypeGrade:
		return only(cmp.Or(named, t.byValues(holdsGrades)))
	case spec.Name == "term":
		return t.term(named)
	case spec.Name == "course":
		return t.course(named)
	}
	return only(named)
}

func only(c *column) []*column {
	if c == nil {
		return nil
	}
	return []*column{c}
}

// studentID takes a bare "id" last, as it may number the rows.
func (t *table) studentID(named *column) *column {
	if named != nil && !named.isCalled("id student") {
		return named
	}
	return cmp.Or(t.first(func(c *column) bool { return c.mentions(studentWords) && c.mentions(idWords) }), named)
}

// status prefers a column that spells out the field's words to one that only has its name.
func (t *table) status(spec *student.FieldSpec, named *column) *column {
	const maxCodes = 50
	if named != nil && holdsWords(named, spec) {
		return named
	}
	if named != nil && len(named.values) > maxCodes {
		named = nil
	}
	spellsOut := func(c *column) bool {
		isUsual := func(value string) bool { return len(value) > 2 && guessWord(spec, value) == spec.Words[1] }
		return holdsWords(c, spec) && slices.ContainsFunc(c.values, isUsual)
	}
	return cmp.Or(t.byValues(spellsOut), named)
}

func holdsWords(c *column, spec *student.FieldSpec) bool {
	return c.share(func(value string) bool { return guessWord(spec, value) != "" }) >= 0.5
}

// guessWord gives the word of a field that a code stands for, or "".
func guessWord(spec *student.FieldSpec, code string) string {
	for _, word := range spec.Words[1:] {
		if isAmong(code, word+" "+spec.Codes[word]) {
			return word
		}
	}
	return ""
}

var letterGrade = regexp.MustCompile(`^[A-DF][+-]?$`)

// holdsGrades asks for an F in a column whose name says nothing, since sections are lettered too.
func holdsGrades(c *column) bool {
	hasLetters := c.share(letterGrade.MatchString) >= 0.5
	return hasLetters && (c.mentions(gradeWords) || c.counts["F"] != nil && len(c.values) > 2 && !c.isCalled(sectionNames))
}

// term joins the year to a term that lacks one, or every autumn would be the same term.
func (t *table) term(named *column) []*column {
	holds := func(passes func(string) bool) *column {
		return t.byValues(func(c *column) bool { return c.all(passes) && !c.mentions(otherTimeWords) })
	}
	term := cmp.Or(named, holds(isSeasonAndYear), holds(isSeason))
	year := cmp.Or(t.named(yearNames), holds(isAcademicYear))
	switch {
	case year == nil || year.share(hasYear) < 0.5:
		return only(term)
	case term == nil:
		return only(year)
	case term.share(isOfOneYear) >= 0.5:
		return only(term)
	}
	return []*column{year, term}
}

// course joins the subject to the number, as neither names a course alone.
func (t *table) course(named *column) []*column {
	subject, number := t.named(subjectNames), t.named(numberNames)
	startsWithDigit := func(value string) bool { return strings.IndexAny(value, "0123456789") == 0 }
	if number == nil && named != nil && named.isCalled("course course_code") && named.all(startsWithDigit) {
		number = named
	}
	if subject != nil && number != nil {
		return []*column{subject, number}
	}
	if named == nil && number != nil && !number.isCalled("number") {
		return only(number)
	}
	return only(named)
}

var digits = regexp.MustCompile(`(?i)\d+(st|nd|rd|th)?`)

// perTermColumns lists the columns of a wide table.
func (t *table) perTermColumns() []*column { return t.filter(t.isPerTerm) }

// isPerTerm reports whether a column's name has a term in it, or differs from another's only in a number.
func (t *table) isPerTerm(c *column) bool {
	family := digits.ReplaceAllString(c.name, "")
	isSibling := func(other *column) bool {
		return other.name != c.name && digits.ReplaceAllString(other.name, "") == family
	}
	return family != c.name && !c.mentions(identityWords) && t.first(isSibling) != nil || isSeasonAndYear(c.name)
}

// byValues finds a column by what it holds. In a wide table that would be one term of several, so none of those is taken.
func (t *table) byValues(passes func(*column) bool) *column {
	return t.first(func(c *column) bool { return passes(c) && !t.isPerTerm(c) })
}
