package dataset

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"termrisk/events"
	"termrisk/student"
)

const chunkBytes = 2 * events.MaxRecordBytes

var chunkBuffers = sync.Pool{New: func() any { return new([chunkBytes]byte) }}

// chunk is some whole rows of a file.
type chunk struct {
	file
	columns []events.Field // what each column holds
	number  int
	line    int // lines before the chunk
	text    []byte
	buffer  *[chunkBytes]byte
}

func (c *chunk) release() { chunkBuffers.Put(c.buffer) }

// cutFile reads a CSV file's header, and passes the rest on in chunks.
func cutFile(f file, rules *student.Rules, emit func(*chunk) error) error {
	opened, err := os.Open(f.path)
	if err != nil {
		return err
	}
	defer opened.Close()
	in := bufio.NewReader(opened)
	header, err := csv.NewReader(in).Read()
	if err != nil {
		return fmt.Errorf("%s: cannot read the header: %w", f.path, err)
	}
	fields := events.NewFields(f.feed, rules.Attributes)
	var columns []events.Field
	for _, name := range header {
		columns = append(columns, fields.Find([]byte(strings.TrimSpace(name))))
	}
	if !slices.Contains(columns, events.StudentID) {
		return fmt.Errorf("%s, line 1: the header has no column student_id", f.path)
	}

	var carried []byte
	for line, more := 1, true; more; {
		c := &chunk{file: f, columns: columns, line: line, buffer: chunkBuffers.Get().(*[chunkBytes]byte)}
		n, err := io.ReadFull(in, c.buffer[copy(c.buffer[:], carried):])
		if more = err == nil; !more && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			return err
		}
		c.text = c.buffer[:len(carried)+n]
		if more {
			end := lastRowEnd(c.text)
			if end == 0 {
				return fmt.Errorf("%s, line %d: a row is over %d MiB, or a quote is never closed", f.path, line+1, events.MaxRecordBytes>>20)
			}
			c.text, carried = c.text[:end], append(carried[:0], c.text[end:]...)
		}
		line += bytes.Count(c.text, []byte{'\n'})
		if err := emit(c); err != nil {
			return err
		}
	}
	return nil
}

// lastRowEnd finds the end of the last line break that is outside quotes, or 0.
func lastRowEnd(text []byte) int {
	quotes := bytes.Count(text, []byte{'"'})
	for end := len(text); end > 0; end-- {
		if text[end-1] == '"' {
			quotes--
		} else if text[end-1] == '\n' && quotes%2 == 0 {
			return end
		}
	}
	return 0
}

func (c *chunk) read(reader *events.Reader, arrival events.Arrival, out sink) error {
	rows := csv.NewReader(bytes.NewReader(c.text))
	rows.ReuseRecord, rows.FieldsPerRecord = true, len(c.columns)
	record := reader.Fields.NewRecord()
	for {
		cells, err := rows.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if fault, ok := errors.AsType[*csv.ParseError](err); ok {
			return fmt.Errorf("%s, line %d: %w", c.path, c.line+fault.StartLine, fault.Err)
		}
		for i, field := range c.columns {
			if field != events.NoField {
				record[field] = append(record[field][:0], strings.TrimSpace(cells[i])...)
			}
		}
		facts, problem := reader.Facts(record, arrival)
		if problem != nil {
			line, _ := rows.FieldPos(0)
			return fmt.Errorf("%s, line %d: %s", c.path, c.line+line, problem.Quoting())
		}
		if err := out.record(reader, record, facts); err != nil {
			return err
		}
	}
}
