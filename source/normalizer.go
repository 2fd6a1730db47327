package source

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"time"

	"termrisk/config"
	"termrisk/events"
	"termrisk/student"
)

// form is what a field holds, where systems and people write that in several ways.
type form uint8

const (
	asText form = iota
	asID
	asBoolean
	asNumber  // a count, or credits
	asAmount  // of money
	asMeasure // an attribute, or a number out of 100, which may have a % sign
	asGrade
	asTime
	asDate
	asTermByDate
	asMeetingDate
)

func formOf(r *config.FieldRule, others []config.FieldRule, fields *events.Fields, rules *student.Rules) form {
	givesTerm := func(other config.FieldRule) bool {
		return other.ByDate && slices.Equal(other.From, r.From) && len(other.Tables)+len(r.Tables) == 0
	}
	isOutOf100 := slices.ContainsFunc(others, func(other config.FieldRule) bool { return other.Constant == "100" })
	spec := fields.Spec(r.Field)
	switch fieldType := spec.Type; {
	case fieldType == student.TypeMeeting && (r.Layout.Declared != "" || slices.ContainsFunc(others, givesTerm)):
		return asMeetingDate // so that an export and a topic name one meeting alike
	case r.ByDate:
		return asTermByDate
	case fieldType == student.TypeID:
		return asID
	case fieldType == student.TypeTime:
		return asTime
	case fieldType == student.TypeDate:
		return asDate
	case fieldType == student.TypeGrade:
		return asGrade
	case spec.IsAmount:
		return asAmount
	case fieldType == student.TypeNumber && (isOutOf100 || rules.FindAttribute(spec.Name) >= 0):
		return asMeasure
	case fieldType == student.TypeNumber:
		return asNumber
	case fieldType == student.TypeBoolean:
		return asBoolean
	}
	return asText
}

// normalizer rewrites values as the native format writes them. What it cannot read it leaves for
// events.Reader to refuse; it fails only where it knows more about why.
type normalizer struct {
	locale       *locale
	calendar     *student.Calendar
	scale        *student.Scale
	wallClock    bool // fine-grained epoch times are a database's local times, counted as if in UTC
	isJSONNumber bool // the value at hand is one, so its point is a decimal point
	made         []byte
	dates        map[string]writtenDate
	layout       int // of clockLayouts, the last that fitted
}

func (nz *normalizer) normalize(r *rule, text []byte) ([]byte, *events.Problem) {
	switch {
	case r.form == asID:
		return normalizeID(text)
	case r.form == asTime && isRFC3339(text):
		return text, nil
	case r.form == asGrade:
		return nz.grade(r, text)
	case events.MayBeNull(text):
		return nil, nil
	case r.form == asMeasure:
		return nz.number(r, withoutPercent(text))
	case r.form == asNumber && nz.locale.inWorkbook:
		return nz.number(r, withoutCreditsUnit(text))
	case r.form == asNumber, r.form == asAmount:
		return nz.number(r, text)
	case r.form == asBoolean:
		return bytes.TrimSuffix(text, []byte(".0")), nil
	case (r.form == asTime || r.form == asDate) && student.IsZeroDate(text):
		return text, nil // a credit needs no date
	}
	t, problem := nz.time(r, text)
	if problem != nil {
		return text, problem
	}
	start := len(nz.made)
	switch hour, minute, second := t.Clock(); {
	case r.form == asTime, r.form == asMeetingDate && hour+minute+second > 0:
		nz.made = t.UTC().AppendFormat(nz.made, time.RFC3339Nano)
	case r.form != asTermByDate:
		nz.made = t.AppendFormat(nz.made, time.DateOnly)
	default:
		term := nz.calendar.TermOn(t.Date())
		if term == student.NoTerm {
			return text, &events.Problem{Cause: student.UndeclaredTerm, What: "comes from a date that is in no term declared in the configuration"}
		}
		nz.made = append(nz.made, nz.calendar.Terms[term].ID...)
	}
	return nz.made[start:], nil
}

func (nz *normalizer) grade(r *rule, text []byte) ([]byte, *events.Problem) {
	if text[0]-'0' <= 9 {
		return nz.number(r, withoutPercent(text))
	}
	// Among letters alone, NA is more likely a mark that the scale lacks, such as never attended.
	if r.isNull(text) || nz.scale.Numeric != nil && events.MayBeNull(text) && !r.isFailedFormula(text) {
		if _, isOnScale := nz.scale.Letters[strings.ToUpper(string(text))]; !isOnScale {
			return nil, nil
		}
	}
	return text, nil
}

func withoutPercent(text []byte) []byte {
	if n := len(text); n > 1 && text[n-1] == '%' {
		return events.Trim(text[:n-1])
	}
	return text
}

var creditsUnit = regexp.MustCompile(`(?i)\s*cr\b\D*$`)

// withoutCreditsUnit drops the cr of a cell's format, which a workbook keeps since in an amount it is a sign.
func withoutCreditsUnit(text []byte) []byte {
	if endsInDigit(text) {
		return text
	}
	if unit := creditsUnit.FindIndex(text); unit != nil && unit[0] > 0 {
		return text[:unit[0]]
	}
	return text
}

var roundedID = regexp.MustCompile(`^\d([.,]\d+[eE]\+?|[eE]\+)\d+$`)

func isRounded(id []byte) bool {
	return len(id) > 3 && id[1]-'0' > 9 && id[0]-'0' <= 9 && roundedID.Match(id)
}

func normalizeID(id []byte) ([]byte, *events.Problem) {
	if isRounded(id) {
		return id, &events.Problem{Cause: student.Unreadable, What: "has been rounded as a number, and its last digits are lost; export ids as text"}
	}
	id, _ = unquote(id)
	return id, nil
}
