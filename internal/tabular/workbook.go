package tabular

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"regexp"
	"strings"

	"github.com/xuri/excelize/v2"
)

// maxWorkbookBytes is several full sheets, unpacked.
const maxWorkbookBytes = 2 << 30

// convertWorkbook turns the sheet that holds the records into CSV, a line for each row.
func (f *File) convertWorkbook(in io.Reader, options Options) (io.Reader, error) {
	book, err := excelize.OpenReader(in, excelize.Options{
		ShortDatePattern: "yyyy-mm-dd hh:mm:ss",
		// Equal limits keep the sheets in memory, so no student data is left in a temporary file.
		UnzipSizeLimit: maxWorkbookBytes, UnzipXMLSizeLimit: maxWorkbookBytes,
	})
	if err != nil {
		return nil, fmt.Errorf("it is not an Excel workbook, or it has a password: %w", err)
	}
	plainFormats(book)
	f.Sheet = options.Sheet
	if f.Sheet == "" {
		if f.Sheet, err = findSheet(book, options.Wanted); err != nil {
			return nil, err
		}
	}
	return f.convert(func(out io.Writer) error { return writeSheet(out, book, f.Sheet, math.MaxInt) }), nil
}

func findSheet(book *excelize.File, wanted []string) (string, error) {
	best := ""
	rival := ""
	most := -1
	for _, sheet := range book.GetSheetList() {
		var head bytes.Buffer
		if writeSheet(&head, book, sheet, headerRows) != nil {
			continue // a chart
		}
		if matches := findHeader(head.Bytes(), wanted).matches; matches > most {
			best = sheet
			rival = ""
			most = matches
		} else if matches == most && matches > 0 {
			rival = sheet
		}
	}
	if rival != "" {
		return "", fmt.Errorf("the sheets %q and %q both have the columns; list each one to read under sources, with its sheet", best, rival)
	}
	return best, nil
}

func writeSheet(out io.Writer, book *excelize.File, sheet string, limit int) error {
	rows, err := book.Rows(sheet)
	if err != nil {
		return fmt.Errorf("%w; the sheets are %s", err, strings.Join(book.GetSheetList(), ", "))
	}
	defer rows.Close()
	writer := csv.NewWriter(out)
	for ; limit > 0 && rows.Next(); limit-- {
		cells, err := rows.Columns()
		if err != nil {
			return err
		}
		for i, cell := range cells {
			cells[i] = strings.ReplaceAll(strings.TrimSuffix(cell, " 00:00:00"), "\n", " ")
		}
		if err := writer.Write(cells); err != nil {
			return err
		}
	}
	writer.Flush()
	return cmp.Or(rows.Error(), writer.Error())
}

var (
	formatLiterals = regexp.MustCompile(`"[^"]*"|\[[^]]*]|\\.`)
	zeroPadded     = regexp.MustCompile(`^00+$`)
)

// plainFormats restyles the workbook in memory, so that dates read as ISO 8601 and numbers in full.
// Formats such as 000000 stay: they are how a sheet keeps the zeros in front of an id.
func plainFormats(book *excelize.File) {
	const shortDate, text = 14, 49
	if book.Styles == nil || book.Styles.CellXfs == nil {
		return
	}
	codes := map[int]string{}
	if book.Styles.NumFmts != nil {
		for _, format := range book.Styles.NumFmts.NumFmt {
			codes[format.NumFmtID] = strings.ToLower(formatLiterals.ReplaceAllString(format.FormatCode, ""))
		}
	}
	for i, style := range book.Styles.CellXfs.Xf {
		if style.NumFmtID == nil {
			continue
		}
		id := *style.NumFmtID
		builtInDate := id >= 14 && id <= 17 || id == 22 || id >= 27 && id <= 36 || id >= 50 && id <= 58
		switch {
		case builtInDate || strings.ContainsAny(codes[id], "yd"):
			id = shortDate
		case !zeroPadded.MatchString(codes[id]):
			id = text
		}
		book.Styles.CellXfs.Xf[i].NumFmtID = &id
	}
}
