package tabular

import (
	"bytes"
	"fmt"
	"slices"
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
		}
	}
	return best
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

// Column finds a column by its folded name, or gives -1. It fails if two have that name.
func (l *Layout) Column(name string) (int, error) {
	folded := Fold(name)
	matches := func(other string) bool { return other == name || folded != "" && Fold(other) == folded }
	column := slices.IndexFunc(l.Header, matches)
	if second := slices.IndexFunc(l.Header[column+1:], matches); column >= 0 && second >= 0 {
		return -1, fmt.Errorf("%s: columns %d and %d are both named %s", l.Place(l.HeaderLine), column+1, column+second+2, name)
	}
	return column, nil
}

// Require is Column for a column that must be there.
func (l *Layout) Require(name string) (int, error) {
	column, err := l.Column(name)
	if err == nil && column < 0 {
		err = fmt.Errorf("%s: the header has no column %s; it has %.300q", l.Place(l.HeaderLine), name, strings.Join(l.Header, ", "))
	}
	return column, err
}
