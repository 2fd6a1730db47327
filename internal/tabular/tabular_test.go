package tabular

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
)

// read gives each row as "line: cell|cell".
func read(t *testing.T, name string, content []byte, options Options) (rows []string, err error) {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, content, 0o600))
	file, err := Open(path, options)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	err = file.Rows(func(row Row) error {
		rows = append(rows, fmt.Sprintf("%d: %s%s", row.Line, bytes.Join(row.Cells, []byte("|")), row.Fault))
		return nil
	})
	return rows, err
}

func TestQuotedLineBreaksAndStrayQuotesDoNotConfuseChunks(t *testing.T) {
	const count = 320_000
	text := []byte("id,note,size\n")
	for i := range count {
		text = fmt.Appendf(text, "%d,\"one,\n\"\"two\"\"\",5\" disk\n", i)
	}
	require.Greater(t, len(text), chunkBytes)
	rows, err := read(t, "a.csv", text, Options{Wanted: []string{"id"}})
	require.NoError(t, err)
	require.Len(t, rows, count)
	for i, row := range rows {
		require.Equal(t, fmt.Sprintf("%d: %d|one,\n\"two\"|5\" disk", 2+2*i, i), row)
	}
}

func TestBrokenFilesAreRefused(t *testing.T) {
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	fmt.Fprint(zip, "id,n\n"+strings.Repeat("1,2\n", 200_000))
	require.NoError(t, zip.Close())
	for name, c := range map[string][2]string{
		"cut.csv.gz":   {packed.String()[:packed.Len()-30], "cut short"},
		"plain.csv.gz": {"id,n\n1,2\n3,4\n", "cannot unpack"},
		"open.csv":     {"id,n\n1,\"" + strings.Repeat("x\n", chunkBytes), "line 2: a row is over 8 MiB, or a quote is never closed"},
		"empty.csv":    {"\n", "is empty"},
		"cut.json":     {`[{"id":1},{"id":2}`, "record 3|cut short"},
		"text.xlsx":    {"id,n\n", "not an Excel workbook"},
		"old.xls":      {"", "save it as"},
	} {
		_, err := read(t, name, []byte(c[0]), Options{Wanted: []string{"id"}})
		require.Error(t, err, name)
		assert.Regexp(t, c[1], err.Error(), name)
	}
}

func TestPagesOfJSONAreOneRunOfRecords(t *testing.T) {
	rows, err := read(t, "a.json", []byte("[\n {\"id\": 1},\n {\"id\": 2}\n][]\n[{\"id\": 3}]"), Options{})
	require.NoError(t, err)
	assert.Equal(t, []string{`1: {"id":1}`, `2: {"id":2}`, `3: {"id":3}`}, rows)
}

func TestAWorkbookGivesValuesAndNotTheirLooks(t *testing.T) {
	for _, from1904 := range []bool{false, true} {
		book := excelize.NewFile()
		require.NoError(t, book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &from1904}))
		_, err := book.NewSheet("Data")
		require.NoError(t, err)
		require.NoError(t, book.SetCellValue("Sheet1", "A1", "Read me first"))
		require.NoError(t, book.SetSheetRow("Data", "A3", &[]any{"ID", "Due", "Seen", "Owed", "Long", "Note"}))
		due := time.Date(2024, 9, 3, 0, 0, 0, 0, time.UTC)
		require.NoError(t, book.SetSheetRow("Data", "A5", &[]any{123, due, due.Add(15 * time.Hour), 1250.456, 123456789012345}))
		for cell, format := range map[string]string{"A5": "00000", "B5": "dd/mm/yy", "C5": "mmm d", "D5": `[Red]"USD "#,##0`, "E5": "General"} {
			style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &format})
			require.NoError(t, err)
			require.NoError(t, book.SetCellStyle("Data", cell, cell, style))
		}
		save := func() []byte {
			saved, err := book.WriteToBuffer()
			require.NoError(t, err)
			return saved.Bytes()
		}
		rows, err := read(t, "a.xlsx", save(), Options{Wanted: []string{"id"}})
		require.NoError(t, err)
		assert.Equal(t, []string{"5: 00123|2024-09-03|2024-09-03 15:00:00|1250.456|123456789012345|"}, rows)

		require.NoError(t, book.SetCellValue("Sheet1", "A1", "id"))
		require.NoError(t, book.SetCellValue("Sheet1", "B1", "name"))
		_, err = read(t, "a.xlsx", save(), Options{Wanted: []string{"id", "name", "due"}})
		assert.ErrorContains(t, err, `the sheets "Sheet1" and "Data" both have the columns`)
	}
}

// Whatever encoding/csv accepts, the splitter must read alike, and lastRowEnd must cut between its rows.
func FuzzSplitter(f *testing.F) {
	f.Add("a,b\n\"c,\"\"d\"\"\n\",e\n\nf")
	f.Add("a\"b, \"c\n\" ,\"d\"e\n\"f")
	f.Fuzz(func(t *testing.T, text string) {
		var rows [][]string
		ends := map[int]bool{0: true}
		for s := newSplitter([]byte(text), ','); len(s.rest) > 0; {
			cells, _ := s.next()
			ends[len(text)-len(s.rest)] = true
			if len(cells) > 1 || len(cells) == 1 && len(cells[0]) > 0 {
				var row []string
				for _, cell := range cells {
					row = append(row, string(cell))
				}
				rows = append(rows, row)
			}
		}
		require.True(t, ends[lastRowEnd([]byte(text), ',')])
		peer := csv.NewReader(strings.NewReader(text))
		peer.FieldsPerRecord = -1
		// The splitter leaves spaces and carriage returns to be trimmed later, and an empty row to be skipped.
		if want, err := peer.ReadAll(); err == nil && !strings.ContainsAny(text, " \r") && !strings.Contains("\n"+text+"\n", "\n\"\"\n") {
			require.Equal(t, want, rows)
		}
	})
}
