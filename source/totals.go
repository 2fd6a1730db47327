package source

import (
	"bytes"
	"strings"
	"unicode"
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
		totalWord:   "total totals subtotal subtotals grandtotal totaal totale totales summe zwischensumme gesamtsumme",
		summaryWord: "sum gesamt overall all average avg mean cumulative cum gpa sgpa cgpa",
		fillerWord: "grand sub sous running institution institutional transfer career of the term semester year student students course courses classes credit credits hours units " +
			"attempted earned due balance amount outstanding fees invoices account fall autumn winter spring summer fa sp su",
	} {
		for word := range strings.FieldsSeq(list) {
			words[word] = part
		}
	}
	return words
}()

// hasTotalAmongWords finds the only labels that end in a digit, such as Total 2024.
func hasTotalAmongWords(text []byte) bool {
	return bytes.IndexByte(text, ' ') >= 0 && (bytes.Contains(text, []byte("otal")) || bytes.Contains(text, []byte("OTAL")))
}

func partsWords(r rune) bool { return r == '_' || r == '-' || r == '/' || unicode.IsSpace(r) }

// lowerWord appends a word without its punctuation, and no more of it than out has room for.
func lowerWord(out, word []byte) []byte {
	word = bytes.TrimFunc(word, unicode.IsPunct)
	for _, c := range word[:min(len(word), cap(out))] {
		out = append(out, byte(unicode.ToLower(rune(c))))
	}
	return out
}

// labelOf gives totalWord for a label such as Total or S1042 Total, summaryWord for one such as Term GPA,
// and otherWord for a name.
func labelOf(text []byte) labelWord {
	var has [fillerWord + 1]bool
	var hasCode, endsInFees bool
	var buffer [16]byte
	for field := range bytes.FieldsSeq(text) {
		isCode := bytes.ContainsAny(field, "0123456789")
		hasCode = hasCode || isCode
		for word := range bytes.FieldsFuncSeq(field, partsWords) {
			lower := lowerWord(buffer[:0], word)
			part := labelWords[string(lower)]
			switch {
			case has[totalWord] && string(lower) == "for":
				return totalWord
			case part == otherWord && len(lower) > 0 && !isCode:
				return otherWord
			}
			has[part] = true
			endsInFees = string(lower) == "fees"
		}
	}
	switch {
	case hasCode && endsInFees: // one bill, such as Fall 2024 Total Fees
	case has[totalWord]:
		return totalWord
	case has[summaryWord] && !hasCode:
		return summaryWord
	}
	return otherWord
}

// endsInTotal knows what Excel's Subtotal writes under a course, as in MATH 101 Total.
func endsInTotal(text []byte) bool {
	var buffer [16]byte
	last := bytes.LastIndexFunc(text, partsWords)
	if word := string(lowerWord(buffer[:0], text[last+1:])); last < 0 || word != "total" && word != "totals" {
		return false
	}
	return bytes.ContainsAny(text[:last], "0123456789") // as a course's name may end so too: Calidad Total
}

const isTotals = "is the label of a sum; if this is a row of totals, remove it, or list it under the source's unless"

// isSum keeps a report's sums from counting as one more student, course or invoice. Where a column has one
// label and nothing else, such as Term GPA, the sums are its records. A topic cannot be searched for that,
// so there only a word for totals counts.
func (m *mapper) isSum(r *rule, text []byte) bool {
	label := labelOf(text)
	if r.isCourse && endsInTotal(text) {
		label = totalWord
	}
	l := m.normalizer.locale
	if label == otherWord || l.search == nil {
		return label == totalWord
	}
	return l.varies.find(l, r.Field, func(other []byte) bool { return len(other) > 0 && !bytes.EqualFold(other, text) })
}
