// Package output writes what commands produce: a [Table] as CSV or aligned for a terminal, a whole
// file in one step ([WriteFile]), and the [Progress] of a long task.
package output

import (
	"bufio"
	"encoding/csv"
	"io"
	"math"
	"os"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"golang.org/x/term"
)

// Table writes rows as CSV in full precision or, on a terminal, aligned and rounded. Add a row's
// cells, then call End. Errors wait for Close.
type Table struct {
	csv     *csv.Writer
	aligned *tabwriter.Writer
	cells   []string
}

// IsTerminal reports whether a person is reading what goes to w.
func IsTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// NewTable starts a table with its header.
func NewTable(w io.Writer, header ...string) *Table {
	t := &Table{cells: append([]string(nil), header...)}
	if IsTerminal(w) {
		t.aligned = tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	} else {
		t.csv = csv.NewWriter(bufio.NewWriterSize(w, 1<<16))
	}
	t.End()
	return t
}

// Text adds a text cell. One that a spreadsheet would run as a formula gets an apostrophe in front,
// and on a terminal control characters are replaced.
func (t *Table) Text(text string) *Table {
	if t.aligned != nil {
		text = Printable(text)
	} else if LooksLikeFormula(text) {
		text = "'" + text
	}
	t.cells = append(t.cells, text)
	return t
}

// LooksLikeFormula reports whether a spreadsheet would evaluate the text.
func LooksLikeFormula(text string) bool {
	if text == "" || !strings.ContainsRune("=+-@\t\r", rune(text[0])) {
		return false
	}
	_, err := strconv.ParseFloat(text, 64)
	return err != nil
}

// Printable replaces the characters that would move a terminal's cursor.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// Number adds a number, or an empty cell for NaN.
func (t *Table) Number(x float64) *Table {
	cell := ""
	switch size := math.Abs(x); {
	case math.IsNaN(x):
	case t.aligned != nil && size < 1e4:
		cell = strconv.FormatFloat(x, 'g', 4, 64)
	case t.aligned != nil:
		cell = strconv.FormatFloat(x, 'f', 0, 64)
	case size >= 1 && size < 1e15:
		cell = strconv.FormatFloat(x, 'f', -1, 64)
	default:
		cell = strconv.FormatFloat(x, 'g', -1, 64)
	}
	t.cells = append(t.cells, cell)
	return t
}

// Count adds an average number of students, which on a terminal is whole.
func (t *Table) Count(x float64) *Table {
	if t.aligned != nil {
		x = math.Round(x)
	}
	return t.Number(x)
}

// Int adds a whole number.
func (t *Table) Int(n int) *Table {
	t.cells = append(t.cells, strconv.Itoa(n))
	return t
}

// Index adds a term_index, or an empty cell if it is unknown.
func (t *Table) Index(index int) *Table {
	if index == 0 {
		return t.Text("")
	}
	return t.Int(index)
}

// Bool adds 1 or 0.
func (t *Table) Bool(value bool) *Table {
	if value {
		return t.Int(1)
	}
	return t.Int(0)
}

// End finishes a row.
func (t *Table) End() {
	if t.csv != nil {
		_ = t.csv.Write(t.cells)
	} else {
		_, _ = io.WriteString(t.aligned, strings.Join(t.cells, "\t")+"\n")
	}
	t.cells = t.cells[:0]
}

// Close writes what is buffered, and returns the first error.
func (t *Table) Close() error {
	if t.csv == nil {
		return t.aligned.Flush()
	}
	t.csv.Flush()
	return t.csv.Error()
}
