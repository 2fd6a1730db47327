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
