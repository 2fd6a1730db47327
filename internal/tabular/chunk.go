package tabular

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
)

// chunkBytes is also the most that one row may have.
const chunkBytes = 8 << 20

var chunkBuffers = sync.Pool{New: func() any { return new([chunkBytes]byte) }}

// Chunk is some whole rows of a file.
type Chunk struct {
	layout *Layout
	line   int // lines before the chunk
	text   []byte
	buffer *[chunkBytes]byte
}

// Row is one row that is not empty. Its cells are valid during the visit only.
type Row struct {
	Line  int
	Cells [][]byte // one for each name in the header, not trimmed
	// Fault, if set, says why the row could not be split. It finishes the sentence "the record ...".
	Fault string
	// IsShort is set if the fault is only that it has too few cells.
	IsShort bool
}

// Next returns the next chunk, or nil at the end or on an error.
func (f *File) Next() (*Chunk, error) {
	if f.ended && len(f.laterSheets) > 0 {
		f.turnSheet()
	}
	if f.ended {
		return nil, nil
	}
	c := &Chunk{layout: &f.Layout, line: f.line, buffer: chunkBuffers.Get().(*[chunkBytes]byte)}
	size := copy(c.buffer[:], f.carried)
	for size < chunkBytes && !f.ended { // io.ReadFull would hide that a gzip file is cut short
		n, err := f.text.Read(c.buffer[size:])
		size += n
		f.ended = errors.Is(err, io.EOF)
		if err != nil && !f.ended {
			return nil, fmt.Errorf("%s: %w", f.Path, explain(err))
		}
	}
	c.text = c.buffer[:size]
	if !f.ended {
		end := bytes.LastIndexByte(c.text, '\n') + 1
		if !f.IsJSON() {
			end = lastRowEnd(c.text, f.Separator)
		}
		if end == 0 {
			return nil, fmt.Errorf("%s: a row is over %d MiB, or a quote is never closed", f.Place(f.line+1), chunkBytes>>20)
		}
		f.carried = append(f.carried[:0], c.text[end:]...)
		c.text = c.text[:end]
	}
	f.line += bytes.Count(c.text, newline)
	return c, nil
}

// Rows visits the chunk's rows in order. It can be called once.
func (c *Chunk) Rows(visit func(Row) error) error {
	defer chunkBuffers.Put(c.buffer)
	rows := newSplitter(c.text, c.layout.Separator)
	width := len(c.layout.Header)
	next := rows.next
	if c.layout.IsJSON() {
		next = rows.nextLine
		width = 1
	}
	for len(rows.rest) > 0 {
		line := c.line + rows.lines + 1
		cells, fault := next()
		isShort := false
		switch {
		case fault != "":
		case allBlank(cells):
			continue
		case len(cells) == width:
		case len(cells) > width && allBlank(cells[width:]):
			cells = cells[:width]
		case c.layout.Format == Workbook: // which leaves out empty cells, and cannot shift any
			cells = append(cells, make([][]byte, max(0, width-len(cells)))...)[:width]
		default:
			fault = fmt.Sprintf("has %d cells, and the header has %d", len(cells), width)
			isShort = len(cells) < width
		}
		if err := visit(Row{line, cells, fault, isShort}); err != nil {
			return err
		}
	}
	return nil
}

func allBlank(cells [][]byte) bool {
	return !slices.ContainsFunc(cells, func(cell []byte) bool { return len(bytes.TrimSpace(cell)) > 0 })
}
