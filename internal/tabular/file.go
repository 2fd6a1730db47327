// Package tabular reads files of records as systems and people save them: CSV with any usual
// separator, Excel workbooks, and JSON, gzipped or not. A [File] has a [Layout], which is its format
// and header, and comes out as [Chunk]s of whole [Row]s, which can be read side by side.
package tabular

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Format is a kind of file.
type Format string

// The formats.
const (
	CSV       Format = "CSV"
	Workbook  Format = "Excel workbook"
	JSONLines Format = "JSON Lines"
	JSON      Format = "JSON"
)

var formats = map[string]Format{
	".csv": CSV, ".tsv": CSV, ".txt": CSV, ".xlsx": Workbook, ".xlsm": Workbook, ".jsonl": JSONLines, ".ndjson": JSONLines, ".json": JSON,
}

// Identify splits a file's name into its lower-case stem and its format, which is empty if it cannot be read.
func Identify(path string) (stem string, format Format) {
	name := strings.TrimSuffix(strings.ToLower(filepath.Base(path)), ".gz")
	extension := filepath.Ext(name)
	return strings.TrimSuffix(name, extension), formats[extension]
}

// Options says how to open a file.
type Options struct {
	// Wanted are column names. The header is the row that has most of them.
	Wanted []string
	// Sheet is the one sheet to read. Without it, all are read whose headers are Enough or, if
	// that is nil, have most of the wanted names.
	Sheet  string
	Enough func(*Layout) bool
	// Encoding is for text without a byte-order mark. Nil is UTF-8.
	Encoding encoding.Encoding
}

// Layout is what opening a file found out.
type Layout struct {
	Path       string
	Format     Format
	Separator  byte
	Header     []string // nil for JSON
	HeaderLine int
	// Sheets are those of a workbook that are read, as one table under the header of the first.
	Sheets, OtherSheets []string
}

// IsJSON reports whether each row is one cell that holds a JSON value.
func (l *Layout) IsJSON() bool { return l.Format == JSONLines || l.Format == JSON }

// Place names a row as its owner would look for it.
func (l *Layout) Place(line int) string {
	switch l.Format {
	case Workbook:
		return fmt.Sprintf("%s, sheet %q, row %d", l.Path, l.Sheets[(line-1)/sheetLines], (line-1)%sheetLines+1)
	case JSON:
		return fmt.Sprintf("%s, record %d", l.Path, line)
	}
	return fmt.Sprintf("%s, line %d", l.Path, line)
}

// File is an open file, positioned after its header.
type File struct {
	Layout
	disk    *os.File
	text    *bufio.Reader
	pipe    *io.PipeReader // of a converter, if one runs
	line    int            // lines before the next chunk
	carried []byte
	ended   bool

	laterSheets []*sheet
}

var errEmpty = errors.New("the file is empty; if the export did not fail, remove the file")

// headBytes is how much of a file is searched for its header.
const headBytes = 256 << 10

// Open opens a file and finds its header.
func Open(path string, options Options) (*File, error) {
	_, format := Identify(path)
	if format == "" {
		return nil, fmt.Errorf("%s: this kind of file cannot be read; save it as .csv, .tsv, .xlsx, .jsonl or .json", path)
	}
	disk, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f := &File{Layout: Layout{Path: path, Format: format}, disk: disk}
	if err := f.start(options); err != nil {
		f.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

// unpack gives a file's bytes, which its name may say are gzipped.
func unpack(disk *os.File) (io.Reader, error) {
	in := bufio.NewReaderSize(disk, 64<<10)
	if !strings.EqualFold(filepath.Ext(disk.Name()), ".gz") {
		return in, nil
	}
	unpacked, err := gzip.NewReader(in)
	if err != nil {
		return nil, fmt.Errorf("cannot unpack it: %w", err)
	}
	return unpacked, nil
}

func (f *File) start(options Options) error {
	in, err := unpack(f.disk)
	if err != nil {
		return err
	}
	if f.Format == Workbook {
		if in, err = f.convertWorkbook(in, options); err != nil {
			return err
		}
	} else {
		fallback := cmp.Or(options.Encoding, encoding.Nop).NewDecoder()
		in = transform.NewReader(in, unicode.BOMOverride(fallback))
	}
	head, err := f.readFrom(in)
	if err != nil {
		return err
	}
	switch content := bytes.TrimSpace(head); {
	case len(content) == 0:
		return errEmpty
	case f.Format == JSON || f.Format == JSONLines && content[0] == '[':
		text := f.text
		f.Format = JSON
		inLists := content[0] == '['
		lines := f.convert(func(out io.Writer) error { return writeJSONLines(out, text, inLists) })
		_, err = f.readFrom(lines)
		return err
	case bytes.IndexByte(head, '\n') < 0 && bytes.IndexByte(head, '\r') >= 0:
		if head, err = f.readFrom(carriageReturns{f.text}); err != nil {
			return err
		}
	}
	if f.IsJSON() {
		return nil
	}
	found := findHeader(head, options.Wanted)
	f.Separator = found.separator
	f.Header = found.names
	f.HeaderLine = found.line
	f.line = found.lastLine
	_, err = f.text.Discard(found.end)
	return err
}

// readFrom makes in the file's text, and returns how that starts.
func (f *File) readFrom(in io.Reader) ([]byte, error) {
	f.text = bufio.NewReaderSize(in, headBytes)
	head, err := f.text.Peek(headBytes)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return head, explain(err)
}

func explain(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the file is cut short")
	}
	return err
}

// convert runs write beside the reader of its output, until Close.
func (f *File) convert(write func(io.Writer) error) io.Reader {
	reader, writer := io.Pipe()
	f.pipe = reader
	go func() {
		buffered := bufio.NewWriterSize(writer, 64<<10)
		writer.CloseWithError(cmp.Or(write(buffered), buffered.Flush()))
	}()
	return reader
}

// Position is how many bytes have been taken from the disk.
func (f *File) Position() int64 {
	position, _ := f.disk.Seek(0, io.SeekCurrent)
	return position
}

// Close releases the file.
func (f *File) Close() {
	if f.pipe != nil {
		f.pipe.Close()
	}
	f.disk.Close()
}

// Rows visits every remaining row in order.
func (f *File) Rows(visit func(Row) error) error {
	for {
		chunk, err := f.Next()
		if chunk == nil {
			return err
		}
		if err := chunk.Rows(visit); err != nil {
			return err
		}
	}
}

// carriageReturns reads text whose lines end as on an old Mac, which Excel still offers to write.
type carriageReturns struct{ io.Reader }

func (c carriageReturns) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	for i := range n {
		if p[i] == '\r' {
			p[i] = '\n'
		}
	}
	return n, err
}
