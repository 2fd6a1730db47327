package tabular

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// headerRows is how far down a header may stand, under titles and notes.
const headerRows = 50

// Fold drops what people vary in a column's name: "Student ID" and "student_id" fold alike.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKC.String(name))
}

type header struct {
	names          []string
	separator      byte
	line, lastLine int
	end            int // in bytes
	matches        int
}

// findHeader tries each separator on the first rows. If no row has a wanted name, it gives the widest.
func findHeader(head []byte, wanted []string) header {
	best := header{separator: ','}
	for _, separator := range []byte(",;\t|") {
		rows := newSplitter(bytes.Clone(head), separator)
		var above header
		for rows.lines < headerRows && len(rows.rest) > 0 {
			h := header{separator: separator, line: rows.lines + 1}
			cells, _ := rows.next()
			for len(cells) > 0 && allBlank(cells[len(cells)-1:]) {
				cells = cells[:len(cells)-1]
			}
			for _, cell := range cells {
				h.names = append(h.names, string(bytes.TrimSpace(cell)))
			}
			h.lastLine = rows.lines
			h.end = len(head) - len(rows.rest)
			h.matches = countMatches(h.names, wanted)
			if h.matches > best.matches || best.matches == 0 && len(h.names) > len(best.names) {
				best = h
			}
			if both := h.under(above, wanted); h.matches > 0 && both.matches > best.matches {
				best = both
			}
			above = h
		}
	}
	return best
}

// under reads h as the second row of a header, whose empty cells go by the name above them.
func (h header) under(above header, wanted []string) header {
	names := make([]string, max(len(h.names), len(above.names)))
	copy(names, above.names)
	for i, name := range h.names {
		names[i] = cmp.Or(name, names[i])
	}
	h.names = names
	h.matches = countMatches(names, wanted)
	return h
}

func countMatches(names, wanted []string) (matches int) {
	has := map[string]bool{}
	for _, name := range names {
		has[Fold(name)] = true
	}
	for _, name := range wanted {
		if has[Fold(name)] {
			matches++
		}
	}
	return matches
}

// IsPercentage reports whether a column's name says that it holds percentages.
func IsPercentage(name string) bool { return strings.Contains(name, "%") }

// foldSpelling is Fold but for signs such as % and #, which can be all that tells two columns apart.
func foldSpelling(name string) string {
	signs := strings.Map(func(r rune) rune {
		if unicode.IsSymbol(r) || r == '%' || r == '#' {
			return r
		}
		return -1
	}, name)
	return Fold(name) + signs
}

// columnsNamed lists the columns that fold to a name and, of those, come closest to it.
func (l *Layout) columnsNamed(name string) (columns []int) {
	for _, fits := range []func(other string) bool{
		func(other string) bool { return foldSpelling(other) == foldSpelling(name) },
		func(other string) bool { return IsPercentage(other) == IsPercentage(name) },
		IsPercentage, // "Grade %" is a grade, but "Attended" is no "Attended %"
	} {
		for column, other := range l.Header {
			if (other == name || Fold(name) != "" && Fold(other) == Fold(name)) && fits(other) {
				columns = append(columns, column)
			}
		}
		if len(columns) > 0 {
			break
		}
	}
	return columns
}

// Has reports whether any column has a name.
func (l *Layout) Has(name string) bool { return len(l.columnsNamed(name)) > 0 }

// Column finds a column by its folded name, or gives -1. It fails if two have that name.
func (l *Layout) Column(name string) (int, error) {
	switch columns := l.columnsNamed(name); len(columns) {
	case 0:
		return -1, nil
	case 1:
		return columns[0], nil
	default:
		return -1, fmt.Errorf("%s: columns %d and %d are both named %s", l.Place(l.HeaderLine), columns[0]+1, columns[1]+1, name)
	}
}

// Require is Column for a column that must be there.
func (l *Layout) Require(name string) (int, error) {
	column, err := l.Column(name)
	if err == nil && column < 0 {
		err = fmt.Errorf("%s: the header has no column %s; it has %.300q", l.Place(l.HeaderLine), name, strings.Join(l.Header, ", "))
	}
	return column, err
}
