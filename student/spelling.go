package student

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// AppendBare appends what is left of an id or a code after a spreadsheet, a data frame or a typist has had
// their way: it has no leading zeros, no trailing .0 and no capitals.
func AppendBare(out []byte, code string) []byte {
	code = strings.TrimSuffix(code, ".0")
	for len(code) > 1 && code[0] == '0' {
		code = code[1:]
	}
	for _, r := range code {
		out = utf8.AppendRune(out, unicode.ToLower(r))
	}
	return out
}

// AppendBareCode is AppendBare for a code that may be joined from several, as MATH 0101 is: each number
// in it loses its leading zeros. A fraction keeps them, as 6.01 and 6.001 are two courses.
func AppendBareCode(out []byte, code string) []byte {
	for word := range strings.SplitAfterSeq(code, " ") {
		word, isSpaced := strings.CutSuffix(word, " ")
		word = strings.TrimSuffix(word, ".0")
		isInNumber := false
		for i, r := range word {
			if r == '0' && !isInNumber && i+1 < len(word) && unicode.IsDigit(rune(word[i+1])) {
				continue
			}
			isInNumber = r == '.' || unicode.IsDigit(r)
			out = utf8.AppendRune(out, unicode.ToLower(r))
		}
		if isSpaced {
			out = append(out, ' ')
		}
	}
	return out
}
