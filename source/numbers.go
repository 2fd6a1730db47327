package source

import (
	"bytes"
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"termrisk/config"
	"termrisk/events"
	"termrisk/student"
)

var (
	// Groups of two are India's lakhs and crores.
	withPoint  = regexp.MustCompile(`^(\d+|[1-9]\d{0,2}((,\d{2,3})*,\d{3}|([ '’]\d{3})+))?(\.\d+)?$`)
	withComma  = regexp.MustCompile(`^(\d+|[1-9]\d{0,2}((\.\d{3})+|([ '’]\d{3})+))?(,\d+)?$`)
	pointPlain = strings.NewReplacer(",", "", " ", "", "'", "", "’", "")
	commaPlain = strings.NewReplacer(",", ".", ".", "", " ", "", "'", "", "’", "")
)

// readings writes a number as the native format would if its decimal mark is a point, and if it is a
// comma. Each is empty if the number cannot be read that way.
func (n printedNumber) readings() (ifPoint, ifComma string) {
	if n.digits != "" && withPoint.MatchString(n.digits) {
		ifPoint = n.sign + pointPlain.Replace(n.digits)
	}
	if n.digits != "" && withComma.MatchString(n.digits) {
		ifComma = n.sign + commaPlain.Replace(n.digits)
	}
	return ifPoint, ifComma
}

func markShown(text []byte) config.DecimalMark {
	if isPlain(text) && (mayBeThousands(text) || bytes.IndexByte(text, '.') < 0) {
		return config.AnyMark // a whole column may be searched, so these take no pattern
	}
	switch ifPoint, ifComma := readPrinted(text).readings(); {
	case ifPoint != "" && ifComma == "":
		return config.DecimalPoint
	case ifComma != "" && ifPoint == "":
		return config.DecimalComma
	}
	return config.AnyMark
}

// isPlain reports whether text has only digits and a point, after any minus.
func isPlain(text []byte) bool {
	points := 0
	for i, c := range text {
		if c == '.' {
			points++
		} else if c-'0' > 9 && (c != '-' || i > 0 || len(text) == 1) {
			return false
		}
	}
	return points < 2
}

// mayBeThousands reports whether a plain number is like 1.250, which is over a thousand in Germany.
func mayBeThousands(text []byte) bool {
	text = bytes.TrimPrefix(text, []byte("-"))
	n := len(text)
	return n > 4 && n < 8 && text[n-4] == '.' && text[0] != '0'
}

func (nz *normalizer) number(r *rule, text []byte) ([]byte, *events.Problem) {
	if isPlain(text) && (!mayBeThousands(text) || nz.markOfPlain(r, text) == config.DecimalPoint) {
		return text, nil
	}
	printed := readPrinted(text)
	number, ifComma := printed.readings()
	switch {
	case number == "" && ifComma == "", printed.ofLedger && r.form != asAmount:
		return text, nil
	case number == "":
		number = ifComma
	case ifComma != "" && ifComma != number:
		switch nz.settleMark(r, printed, text) {
		case config.AnyMark:
			return text, nz.locale.eitherMark()
		case config.DecimalComma:
			number = ifComma
		default:
		}
	}
	nz.made = append(nz.made, number...)
	return nz.made[len(nz.made)-len(number):], nil
}

// settleMark decides on a number such as 1.250 or 1,250, if anything can.
func (nz *normalizer) settleMark(r *rule, printed printedNumber, text []byte) config.DecimalMark {
	switch l := nz.locale; {
	case isPlain(text):
		return nz.markOfPlain(r, text)
	case printed.hasCurrency || strings.Contains(printed.digits, ","): // few currencies have three decimals
		return l.decimalMark(r.Field)
	default:
		return cmp.Or(l.decimalMark(r.Field), l.usualMark)
	}
}

// markOfPlain decides on a bare 1.250.
func (nz *normalizer) markOfPlain(r *rule, text []byte) config.DecimalMark {
	canBeLarge := r.form == asAmount || r.form == asMeasure
	switch l := nz.locale; {
	case nz.isJSONNumber, !l.pointMayGroup && !canBeLarge:
		return config.DecimalPoint
	case !l.inWorkbook || text[len(text)-1] == '0': // a number cell's decimals end in no zero
		return cmp.Or(l.decimalMark(r.Field), l.usualMark)
	case l.marks.find(l, r.Field, markShown) == config.DecimalComma:
		return config.AnyMark
	}
	return config.DecimalPoint
}

func (l *locale) eitherMark() *events.Problem {
	fix := "set files.decimal to point or comma"
	if l.inWorkbook {
		fix = "turn the column's texts into numbers"
	}
	return unreadable("could have a decimal point or a decimal comma: " + fix)
}

// percentage gives a score as a share of its maximum.
func (nz *normalizer) percentage(r *rule, score, maximum []byte) ([]byte, *events.Problem) {
	var x [2]float64
	for i, text := range [][]byte{score, maximum} {
		text, problem := nz.number(r, text)
		if problem != nil {
			return text, problem
		}
		var ok bool
		if x[i], ok = student.ParseNumber(string(text)); !ok || i == 1 && x[i] <= 0 {
			return text, &events.Problem{Cause: student.Unreadable, What: "needs a number for its score, and one above zero for " + r.OutOf}
		}
	}
	// Ten decimals hide the rounding that would put 0.57 out of 1 under a band that starts at 57.
	start := len(nz.made)
	nz.made = strconv.AppendFloat(nz.made, 100*x[0]/x[1], 'f', 10, 64)
	return nz.made[start:], nil
}
