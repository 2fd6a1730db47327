package tabular

import (
	"regexp"
	"strings"

	"github.com/xuri/excelize/v2"
)

// The number formats that cells are given, with their built-in ids.
const (
	isoFormat, isoID   = "yyyy-mm-dd hh:mm:ss", 14 // the short date, which openWorkbook sets
	fullFormat, fullID = "@", 49
)

// plainFormats restyles the workbook in memory, so that dates read as ISO 8601 and numbers in full.
// A format stays if it is part of the value: a percentage, a time of day, the zeros of an id.
func plainFormats(book *excelize.File) {
	if book.Styles == nil || book.Styles.CellXfs == nil {
		return
	}
	isCustom := map[int]bool{}
	if book.Styles.NumFmts != nil {
		for _, format := range book.Styles.NumFmts.NumFmt {
			isCustom[format.NumFmtID] = true
			format.FormatCode = plainCode(format.FormatCode)
			format.FormatCode16 = ""
		}
	}
	for _, style := range book.Styles.CellXfs.Xf {
		if id := style.NumFmtID; id != nil && !isCustom[*id] {
			*id = plainBuiltIn(*id)
		}
	}
}

func plainBuiltIn(id int) int {
	switch {
	case id >= 14 && id <= 17, id == 22, id >= 27 && id <= 36, id >= 50 && id <= 58:
		return isoID
	case id == 9, id == 10, id >= 18 && id <= 21: // percentages, and times of day
		return id
	}
	return fullID
}

var (
	formatLiterals = regexp.MustCompile(`"[^"]*"|\[[^]]*]|[\\_*].`)
	// An id is padded with zeros, as in 000-00-0000, or has letters in front, as in "S"0.
	paddedID   = regexp.MustCompile(`^0[-0 ]*0(;|$)`)
	prefixedID = regexp.MustCompile(`^("\pL+-?"|(\\\pL)+)[0#]+(;|$)`)
	// Some ledgers keep an amount's side in its format alone.
	ledgerSide = regexp.MustCompile(`(?i)\b[cd]r\b`)
)

func plainCode(code string) string {
	switch bare := strings.ToLower(strings.TrimSpace(formatLiterals.ReplaceAllString(code, ""))); {
	case strings.ContainsAny(bare, "yd"):
		return isoFormat
	case strings.ContainsAny(bare, "%h"), paddedID.MatchString(bare), prefixedID.MatchString(code):
		return code
	case ledgerSide.MatchString(strings.ReplaceAll(code, `\`, "")):
		return unrounded(code)
	}
	return fullFormat
}

var literalsAndDigits = regexp.MustCompile(formatLiterals.String() + `|[#,.?]*0[#,.?0]*`)

// unrounded keeps a format's words, and has it show more decimals than any amount or credits have.
func unrounded(code string) string {
	return literalsAndDigits.ReplaceAllStringFunc(code, func(part string) string {
		if formatLiterals.MatchString(part) {
			return part
		}
		return "0.000000"
	})
}
