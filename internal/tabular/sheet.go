package tabular

import (
	"cmp"
	"encoding/csv"
	"io"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

// notCalculated stands in a cell whose formula has no stored value, and cannot be worked out here.
const notCalculated = "#CALC!"

// sheet is one sheet of an open workbook.
type sheet struct {
	book *excelize.File
	name string

	merges       []merge       // by their first row
	uncalculated map[int][]int // by row, the columns whose formulas have no stored value

	layout  Layout // only its header
	matches int    // wanted names in the header
}

// merge is a cell that is merged over several rows. Rows and columns count from 1.
type merge struct {
	column, firstRow, lastRow int
	text                      string // once the first row has been read
}

// write gives the sheet as CSV, a line for each row up to limit. If arrange is set, each row goes through it.
func (s *sheet) write(out io.Writer, limit int, arrange func(row int, cells []string) []string) error {
	rows, err := s.book.Rows(s.name)
	if err != nil {
		return err
	}
	defer rows.Close()
	writer := csv.NewWriter(out)
	merges := mergeFiller{coming: s.merges}
	for row := 1; row <= limit && rows.Next(); row++ {
		cells, err := rows.Columns()
		if err != nil {
			return err
		}
		for _, column := range s.uncalculated[row] {
			cells = setCell(cells, column, s.calculate(column, row))
		}
		for i, cell := range cells {
			cells[i] = strings.ReplaceAll(strings.TrimSuffix(cell, " 00:00:00"), "\n", " ")
		}
		cells = merges.fill(row, cells)
		if arrange != nil {
			cells = arrange(row, cells)
		}
		if err := writer.Write(cells); err != nil {
			return err
		}
	}
	writer.Flush()
	return cmp.Or(rows.Error(), writer.Error())
}

func (s *sheet) calculate(column, row int) string {
	name, _ := excelize.CoordinatesToCellName(column, row) // on a bad name the calculation fails
	text, err := s.book.CalcCellValue(s.name, name)
	if err != nil || strings.HasPrefix(text, "#") {
		return notCalculated
	}
	return text
}

// mergeFiller repeats a merged cell in each row that it stands beside. A cell that is merged across
// columns stays in the first, as a heading or a label would otherwise become several.
type mergeFiller struct{ coming, open []merge }

// fill takes the rows in order.
func (m *mergeFiller) fill(row int, cells []string) []string {
	m.open = slices.DeleteFunc(m.open, func(cell merge) bool { return cell.lastRow < row })
	// A row with nothing of its own is the lower half of a tall one, and no second record.
	if cmp.Or(cells...) != "" {
		for _, cell := range m.open {
			cells = setCell(cells, cell.column, cell.text)
		}
	}
	for ; len(m.coming) > 0 && m.coming[0].firstRow <= row; m.coming = m.coming[1:] {
		if cell := m.coming[0]; cell.column <= len(cells) {
			cell.text = cells[cell.column-1]
			m.open = append(m.open, cell)
		}
	}
	return cells
}

func setCell(cells []string, column int, text string) []string {
	cells = append(cells, make([]string, max(0, column-len(cells)))...)
	cells[column-1] = text
	return cells
}
