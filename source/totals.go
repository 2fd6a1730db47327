package source

import (
	"bytes"
	"strings"
	"unicode"

	"termrisk/events"
)

// labelWord is the part that a word can play in the label of a row of totals.
type labelWord uint8

const (
	otherWord   labelWord = iota // makes it a name, such as Total Quality Management
	totalWord                    // says so even beside an id or a term's code
	summaryWord                  // says so only among words, as SUM 101 may be a course
	fillerWord
)

var labelWords = func() map[string]labelWord {
	words := map[string]labelWord{}
	for part, list := range map[labelWord]string{
		totalWord:   "total totals subtotal subtotals sub-total grandtotal totaal totale totales sous-total summe zwischensumme gesamtsumme",
		summaryWord: "sum gesamt overall all average avg mean cumulative gpa sgpa cgpa",
		fillerWord: "grand sub running of the term semester year student students course courses classes credit credits hours units " +
			"attempted earned due balance amount outstanding fees invoices account fall autumn winter spring summer fa sp su",
	} {
		for word := range strings.FieldsSeq(list) {
			words[word] = part
		}
	}
	return words
}()

// mayBeTotalsLabel spares nearly every id and code a look at its words: they end in a digit.
func mayBeTotalsLabel(text []byte) bool {
	if n := len(text); n == 0 || text[n-1]-'0' > 9 {
		return n > 0
	}
	return bytes.IndexByte(text, ' ') >= 0 && (bytes.Contains(text, []byte("otal")) || bytes.Contains(text, []byte("OTAL")))
}

// isTotalsLabel reports whether a text is what a report writes beside a sum: Total, S1042 Total, Term GPA.
func isTotalsLabel(text []byte) bool {
	var has [fillerWord + 1]bool
	hasCode := false
	for word := range bytes.FieldsSeq(text) {
		var buffer [16]byte
		lower := buffer[:0]
		for _, c := range bytes.TrimFunc(word, unicode.IsPunct) {
			lower = append(lower, byte(unicode.ToLower(rune(c))))
			if len(lower) == len(buffer) {
				break
			}
		}
		switch part := labelWords[string(lower)]; {
		case has[totalWord] && string(lower) == "for":
			return true
		case part != otherWord:
			has[part] = true
		case bytes.ContainsAny(word, "0123456789"):
			hasCode = true
		case len(lower) > 0:
			return false
		}
	}
	return has[totalWord] || has[summaryWord] && !hasCode
}

const isTotals = "is the label of a sum; if this is a row of totals, remove it, or list it under the source's unless"

// refuseTotals keeps a report's sums from counting as one more student, course or invoice.
// A file whose column says nothing else has only sums, such as a GPA for each term, and they are its records.
func (nz *normalizer) refuseTotals(r *rule, text []byte) *events.Problem {
	isName := func(text []byte) bool { return len(text) > 0 && !isTotalsLabel(text) }
	if l := nz.locale; !isTotalsLabel(text) || l.search != nil && !l.hasNames.find(l, r.Field, isName) {
		return nil
	}
	return unreadable(isTotals)
}
