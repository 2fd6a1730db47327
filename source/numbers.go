package source

import (
	"bytes"
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"termrisk/config"
	"termrisk/events"
	"termrisk/student"
)

var (
	// Groups of two are India's lakhs and crores.
	withPoint  = regexp.MustCompile(`^(\d+|[1-9]\d{0,2}((,\d{2,3})*,\d{3}|([ '’]\d{3})+))(\.\d+)?$`)
	withComma  = regexp.MustCompile(`^(\d+|[1-9]\d{0,2}((\.\d{3})+|([ '’]\d{3})+))(,\d+)?$`)
	pointPlain = strings.NewReplacer(",", "", " ", "", "'", "", "’", "")
	commaPlain = strings.NewReplacer(",", ".", ".", "", " ", "", "'", "", "’", "")
)

// readings writes a number as the native format would if its decimal mark is a point, and if it is a
// comma. Each is empty if the number cannot be read that way.
func readings(text []byte) (ifPoint, ifComma string) {
	bare := func(s string) string {
		return strings.TrimFunc(s, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Sc, r) })
	}
	body := bare(strings.ReplaceAll(norm.NFKC.String(string(text)), "−", "-"))
	sign := "-"
	switch {
	case strings.HasPrefix(body, "(") && strings.HasSuffix(body, ")"):
		body = body[1 : len(body)-1]
	case strings.HasPrefix(body, "-"):
		body = body[1:]
	case strings.HasSuffix(body, "-"):
		body = body[:len(body)-1]
	default:
		sign = ""
	}
	body = bare(body)
	if withPoint.MatchString(body) {
		ifPoint = sign + pointPlain.Replace(body)
	}
	if withComma.MatchString(body) {
		ifComma = sign + commaPlain.Replace(body)
	}
	return ifPoint, ifComma
}

func markShown(text []byte) config.DecimalMark {
	switch ifPoint, ifComma := readings(text); {
	case ifPoint != "" && ifComma == "":
		return config.DecimalPoint
	case ifComma != "" && ifPoint == "":
		return config.DecimalComma
	}
	return config.AnyMark
}

// isPlain reports whether text has only digits, a leading minus and points, and cannot be taken for 1.250 in Germany.
func (nz *normalizer) isPlain(text []byte) bool {
	for i, c := range text {
		if c-'0' > 9 && (c != '-' || i > 0) && (c != '.' || nz.locale.pointMayGroup && i+4 == len(text)) {
			return false
		}
	}
	return true
}

func (nz *normalizer) number(r *rule, text []byte) ([]byte, *events.Problem) {
	if nz.isPlain(text) {
		return text, nil
	}
	number, ifComma := readings(text)
	switch {
	case number == "" && ifComma == "":
		return text, nil
	case number == "":
		number = ifComma
	case ifComma != "" && ifComma != number:
		mark := nz.settleMark(r.Field, bytes.IndexByte(text, '.') >= 0)
		if mark == config.AnyMark && nz.locale.inWorkbook {
			return text, &events.Problem{Cause: student.Unreadable, What: "could have a decimal point or a decimal comma: turn the column's texts into numbers"}
		}
		if mark == config.AnyMark {
			return text, &events.Problem{Cause: student.Unreadable, What: "could have a decimal point or a decimal comma: set files.decimal to point or comma"}
		}
		if mark == config.DecimalComma {
			number = ifComma
		}
	}
	nz.made = append(nz.made, number...)
	return nz.made[len(nz.made)-len(number):], nil
}

// settleMark decides on a number such as 1.250 or 1,250, if anything can.
func (nz *normalizer) settleMark(field student.Field, hasPoint bool) config.DecimalMark {
	switch l := nz.locale; {
	case !hasPoint:
		return l.decimalMark(field)
	case !l.pointMayGroup:
		return config.DecimalPoint
	case !l.inWorkbook:
		return cmp.Or(l.decimalMark(field), l.usualMark)
	case l.marks.find(l, field, markShown) == config.DecimalComma:
		return config.AnyMark
	}
	return config.DecimalPoint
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
