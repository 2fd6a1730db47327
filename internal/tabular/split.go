package tabular

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

var newline, quote = []byte{'\n'}, []byte{'"'}

// splitter cuts CSV text into cells that point into the text, which it unquotes in place.
// encoding/csv would copy every row, and take most of the time of a fit. A quote is special only
// at the start of a cell, spaces aside.
type splitter struct {
	rest      []byte
	lines     int // taken so far
	separator byte
	hasQuotes bool
	cells     [][]byte
}

func newSplitter(text []byte, separator byte) *splitter {
	return &splitter{rest: text, separator: separator, hasQuotes: bytes.Contains(text, quote)}
}

func (s *splitter) takeLine() []byte {
	line := s.rest
	end := bytes.IndexByte(s.rest, '\n')
	s.lines++
	s.rest = nil
	if end >= 0 {
		line, s.rest = line[:end], line[end+1:]
	}
	return line
}

// nextLine takes a line as one cell.
func (s *splitter) nextLine() (cells [][]byte, fault string) {
	s.cells = append(s.cells[:0], s.takeLine())
	return s.cells, ""
}

// next takes a row.
func (s *splitter) next() (cells [][]byte, fault string) {
	if s.hasQuotes {
		return s.nextQuoted()
	}
	cells = s.cells[:0]
	line := s.takeLine()
	// Cells are too short for IndexByte to pay, so look at eight bytes at a time.
	const ones, lows = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	from, at := 0, 0
	separators := ones * uint64(s.separator)
	for ; at+8 <= len(line); at += 8 {
		x := binary.LittleEndian.Uint64(line[at:]) ^ separators
		for zeros := ^((x&lows + lows) | x | lows); zeros != 0; zeros &= zeros - 1 {
			end := at + bits.TrailingZeros64(zeros)/8
			cells = append(cells, line[from:end])
			from = end + 1
		}
	}
	for ; at < len(line); at++ {
		if line[at] == s.separator {
			cells = append(cells, line[from:at])
			from = at + 1
		}
	}
	cells = append(cells, line[from:])
	s.cells = cells
	return cells, ""
}

func (s *splitter) nextQuoted() (cells [][]byte, fault string) {
	s.cells = s.cells[:0]
	for more := true; more; {
		for len(s.rest) > 0 && s.rest[0] == ' ' {
			s.rest = s.rest[1:]
		}
		if len(s.rest) == 0 || s.rest[0] != '"' {
			var cell []byte
			cell, more = s.takeCell()
			s.cells = append(s.cells, cell)
			continue
		}
		length := quotedLength(s.rest[1:])
		if length < 0 {
			s.rest = nil
			return nil, "has a quote that is never closed"
		}
		cell := s.rest[1 : 1+length]
		s.rest = s.rest[length+2:]
		s.lines += bytes.Count(cell, newline)
		if bytes.Contains(cell, quote) {
			cell = cell[:copy(cell, bytes.ReplaceAll(cell, []byte(`""`), quote))]
		}
		s.cells = append(s.cells, cell)
		cell, more = s.takeCell()
		if len(bytes.TrimSpace(cell)) > 0 {
			fault = "has text after a closing quote; a quote inside a quoted cell must be doubled"
		}
	}
	s.lines++
	return s.cells, fault
}

// takeCell takes the text up to a separator or line end, and says whether the row goes on.
func (s *splitter) takeCell() (cell []byte, more bool) {
	for i, c := range s.rest {
		if c == s.separator || c == '\n' {
			cell, s.rest = s.rest[:i], s.rest[i+1:]
			return cell, c != '\n'
		}
	}
	cell, s.rest = s.rest, nil
	return cell, false
}

// quotedLength finds the closing quote in text that follows an opening one, or -1.
func quotedLength(text []byte) int {
	for at := 0; ; at += 2 {
		i := bytes.IndexByte(text[at:], '"')
		if i < 0 {
			return -1
		}
		at += i
		if at+1 == len(text) || text[at+1] != '"' {
			return at
		}
	}
}

// lastRowEnd finds the end of the last line break that is outside quoted cells, or 0.
func lastRowEnd(text []byte, separator byte) (end int) {
	for at := 0; ; {
		plain, _, found := bytes.Cut(text[at:], quote)
		if i := bytes.LastIndexByte(plain, '\n'); i >= 0 {
			end = at + i + 1
		}
		if !found {
			return end
		}
		before := bytes.TrimRight(text[:at+len(plain)], " ")
		at += len(plain) + 1
		if n := len(before); n == 0 || before[n-1] == separator || before[n-1] == '\n' {
			length := quotedLength(text[at:])
			if length < 0 {
				return end
			}
			at += length + 1
		}
	}
}
