package tabular

import (
	"bytes"
	"encoding/xml"
	"errors"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

// openSheet notes what excelize's stream of rows leaves out: merged cells, and formulas with no
// value. Its own calls for those load the whole sheet, and take time by the square of the merges.
func openSheet(book *excelize.File, name string) (*sheet, error) {
	text, err := sheetXML(book, name)
	if err != nil {
		return nil, err
	}
	calculation, err := book.GetCalcProps()
	if err != nil {
		return nil, err
	}
	// XlsxWriter stores 0 for every formula, and asks for them to be worked out on opening.
	zeroIsNoValue := calculation.FullCalcOnLoad != nil && *calculation.FullCalcOnLoad
	s := &sheet{book: book, name: name, merges: findMerges(text)}
	s.uncalculated, err = findUncalculated(text, zeroIsNoValue)
	return s, err
}

// sheetXML follows the workbook's relationships to the part that holds a sheet.
func sheetXML(book *excelize.File, name string) ([]byte, error) {
	var id string
	for _, listed := range book.WorkBook.Sheets.Sheet {
		if listed.Name == name {
			id = listed.ID
		}
	}
	bookPath := linkedPart(book, "", func(l link) bool { return strings.HasSuffix(l.Type, "/officeDocument") })
	text := part(book, linkedPart(book, bookPath, func(l link) bool { return l.ID == id }))
	if text == nil {
		return nil, errors.New("the workbook lists it, and does not hold it")
	}
	return text, nil
}

type link struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:"Type,attr"`
	Target string `xml:"Target,attr"`
}

// linkedPart gives the path that one of a part's relationships leads to, or "".
func linkedPart(book *excelize.File, from string, wanted func(link) bool) string {
	var links struct {
		All []link `xml:"Relationship"`
	}
	dir, name := path.Split(from)
	err := xml.Unmarshal(part(book, dir+"_rels/"+name+".rels"), &links)
	i := slices.IndexFunc(links.All, wanted)
	if err != nil || i < 0 {
		return ""
	}
	target := strings.ReplaceAll(links.All[i].Target, `\`, "/")
	if path.IsAbs(target) {
		return target[1:]
	}
	return path.Join(dir, target)
}

func part(book *excelize.File, path string) []byte {
	stored, _ := book.Pkg.Load(path)
	text, _ := stored.([]byte)
	return text
}

// findMerges lists the cells that are merged over several rows, which a sheet names after its data.
func findMerges(text []byte) (merges []merge) {
	_, tail, _ := bytes.Cut(text[max(0, bytes.LastIndex(text, []byte("sheetData"))):], []byte(">"))
	for element := range elements(xml.NewDecoder(bytes.NewReader(tail))) {
		if element.Name.Local != "mergeCell" {
			continue
		}
		first, last, _ := strings.Cut(attribute(element, "ref"), ":")
		column, firstRow, err := excelize.CellNameToCoordinates(first)
		_, lastRow, _ := excelize.CellNameToCoordinates(last)
		if err == nil && lastRow > firstRow {
			merges = append(merges, merge{column: column, firstRow: firstRow, lastRow: lastRow})
		}
	}
	slices.SortFunc(merges, func(a, b merge) int { return a.firstRow - b.firstRow })
	return merges
}

// findUncalculated gives, by row, the columns whose formulas have no stored value, as scripts write them.
func findUncalculated(text []byte, zeroIsNoValue bool) (map[int][]int, error) {
	if !bytes.Contains(text, []byte("</f>")) && !bytes.Contains(text, []byte(":f>")) {
		return nil, nil
	}
	columns := map[int][]int{}
	decoder := xml.NewDecoder(bytes.NewReader(text))
	for element := range elements(decoder) {
		if element.Name.Local != "c" {
			continue
		}
		var cell storedCell
		if err := decoder.DecodeElement(&cell, &element); err != nil {
			return nil, err
		}
		if cell.Formula == nil || cell.hasValue(zeroIsNoValue) {
			continue
		}
		column, row, err := excelize.CellNameToCoordinates(cell.Name)
		if err != nil {
			return nil, errors.New("a formula has no value; open the workbook in a spreadsheet program, and save it")
		}
		columns[row] = append(columns[row], column)
	}
	return columns, nil
}

type storedCell struct {
	Name    string    `xml:"r,attr"`
	Type    string    `xml:"t,attr"`
	Formula *struct{} `xml:"f"`
	Value   *string   `xml:"v"`
}

func (c *storedCell) hasValue(zeroIsNoValue bool) bool {
	switch {
	case c.Value == nil:
		return false
	case *c.Value == "":
		return c.Type == "str" // the formula gave an empty text
	}
	return *c.Value != "0" || !zeroIsNoValue
}

// elements gives each element as it opens, until the text ends or stops being XML.
func elements(decoder *xml.Decoder) iter.Seq[xml.StartElement] {
	return func(yield func(xml.StartElement) bool) {
		for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
			if element, opens := token.(xml.StartElement); opens && !yield(element) {
				return
			}
		}
	}
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
