package tabular

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

// maxWorkbookBytes is several full sheets, unpacked.
const maxWorkbookBytes = 2 << 30

// sheetLines is how far apart the line numbers of a workbook's sheets start.
const sheetLines = excelize.TotalRows

func openWorkbook(in io.Reader) (*excelize.File, error) {
	book, err := excelize.OpenReader(in, excelize.Options{
		ShortDatePattern: isoFormat,
		// Equal limits keep the sheets in memory, so no student data is left in a temporary file.
		UnzipSizeLimit: maxWorkbookBytes, UnzipXMLSizeLimit: maxWorkbookBytes,
	})
	if err != nil {
		return nil, fmt.Errorf("it is not an Excel workbook, or it has a password: %w", err)
	}
	plainFormats(book)
	return book, nil
}

// SheetNames lists a workbook's sheets in order, for Options.Sheet.
func SheetNames(path string) ([]string, error) {
	disk, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer disk.Close()
	in, err := unpack(disk)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	book, err := openWorkbook(in)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return book.GetSheetList(), nil
}

// convertWorkbook turns the first sheet that holds records into CSV, and notes those that follow it.
func (f *File) convertWorkbook(in io.Reader, options Options) (io.Reader, error) {
	book, err := openWorkbook(in)
	if err != nil {
		return nil, err
	}
	sheets, err := chooseSheets(book, options)
	if err != nil {
		return nil, err
	}
	for _, name := range book.GetSheetList() {
		if slices.ContainsFunc(sheets, func(s *sheet) bool { return s.name == name }) {
			f.Sheets = append(f.Sheets, name)
		} else {
			f.OtherSheets = append(f.OtherSheets, name)
		}
	}
	f.laterSheets = sheets[1:]
	return f.convert(func(out io.Writer) error { return sheets[0].write(out, math.MaxInt, nil) }), nil
}

// turnSheet goes on to the rows of the next sheet, which come in the first one's order of columns.
func (f *File) turnSheet() {
	next := f.laterSheets[0]
	f.line = (len(f.Sheets) - len(f.laterSheets)) * sheetLines
	f.laterSheets = f.laterSheets[1:]
	f.carried = nil
	f.ended = false

	columns := make([]int, len(f.Header))
	for i, name := range f.Header {
		columns[i], _ = next.layout.Column(name) // chooseSheets has checked those that are wanted
	}
	arranged := make([]string, len(columns))
	arrange := func(row int, cells []string) []string {
		clear(arranged)
		for i, column := range columns {
			if row > next.layout.HeaderLine && column >= 0 && column < len(cells) {
				arranged[i] = cells[column]
			}
		}
		return arranged
	}
	f.text.Reset(f.convert(func(out io.Writer) error { return next.write(out, math.MaxInt, arrange) }))
}

// chooseSheets gives the sheet that options names, or else every sheet that has the columns.
func chooseSheets(book *excelize.File, options Options) ([]*sheet, error) {
	names := book.GetSheetList()
	if options.Sheet != "" {
		i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, options.Sheet) })
		if i < 0 {
			return nil, fmt.Errorf("sheet %s does not exist; the sheets are %s", options.Sheet, strings.Join(names, ", "))
		}
		names = names[i : i+1]
	}
	var all []*sheet
	for _, name := range names {
		s, err := openSheet(book, name)
		if err == nil {
			err = s.findHeader(options.Wanted)
		}
		if err != nil {
			return nil, fmt.Errorf("sheet %q: %w", name, err)
		}
		all = append(all, s)
	}
	if len(all) == 0 {
		return nil, errEmpty
	}
	best := slices.MaxFunc(all, func(a, b *sheet) int { return a.matches - b.matches })
	chosen := slices.DeleteFunc(slices.Clone(all), func(s *sheet) bool {
		if options.Enough != nil {
			return !options.Enough(&s.layout)
		}
		return s.matches < max(1, best.matches)
	})
	if len(chosen) == 0 {
		return []*sheet{best}, nil
	}
	for _, other := range chosen[1:] {
		if difference := chosen[0].differenceFrom(other, options.Wanted); difference != "" {
			return nil, fmt.Errorf("the sheets %q and %q both have the columns, but %s; list each one to read under sources, with its sheet",
				chosen[0].name, other.name, difference)
		}
	}
	for _, other := range all {
		if column := other.onlyLack(chosen[0], options); column != "" {
			return nil, fmt.Errorf("the sheet %q has the columns of %q but for %s; give the column that name, or list each sheet to read under sources, with its sheet",
				other.name, chosen[0].name, column)
		}
	}
	return chosen, nil
}

// onlyLack finds the one column of a sheet that is read without which this one is left out, if there is such a column.
func (s *sheet) onlyLack(read *sheet, options Options) string {
	const tooFewToBeAlike = 1
	if options.Enough == nil || options.Enough(&s.layout) || s.matches <= tooFewToBeAlike {
		return ""
	}
	for _, name := range options.Wanted {
		if read.layout.Has(name) && options.Enough(&Layout{Header: append(slices.Clone(s.layout.Header), name)}) {
			return name
		}
	}
	return ""
}

func (s *sheet) findHeader(wanted []string) error {
	var head bytes.Buffer
	err := s.write(&head, headerRows, nil)
	found := findHeader(head.Bytes(), wanted)
	s.layout = Layout{Header: found.names, HeaderLine: found.line}
	s.matches = found.matches
	return err
}

// differenceFrom says why two sheets cannot be taken for parts of one table, if there is a reason.
func (s *sheet) differenceFrom(other *sheet, wanted []string) string {
	for _, either := range []*sheet{s, other} {
		if visible, _ := s.book.GetSheetVisible(either.name); !visible {
			return fmt.Sprintf("%q is hidden", either.name)
		}
	}
	for _, name := range wanted {
		isAlike := func(ours, theirs int) bool {
			return IsPercentage(s.layout.Header[ours]) == IsPercentage(other.layout.Header[theirs])
		}
		if !slices.EqualFunc(s.layout.columnsNamed(name), other.layout.columnsNamed(name), isAlike) {
			return "they differ in the column " + name
		}
	}
	return ""
}
