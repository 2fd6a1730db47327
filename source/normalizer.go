package source

import (
	"bytes"
	"regexp"
	"slices"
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
	asNumber
	asGrade
	asTime
	asDate
	asTermByDate
	asMeetingDate
)

func formOf(r *config.FieldRule, others []config.FieldRule, fields *events.Fields) form {
	givesTerm := func(other config.FieldRule) bool {
		return other.ByDate && slices.Equal(other.From, r.From) && len(other.Tables)+len(r.Tables) == 0
	}
	switch fieldType := fields.Spec(r.Field).Type; {
	case fieldType == student.TypeMeeting && slices.ContainsFunc(others, givesTerm):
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
	locale    *locale
	calendar  *student.Calendar
	wallClock bool // fine-grained epoch times are a database's local times, counted as if in UTC
	made      []byte
	dates     map[string]writtenDate
	layout    int // of clockLayouts, the last that fitted
}

func (nz *normalizer) normalize(r *rule, text []byte) ([]byte, *events.Problem) {
	switch {
	case r.form == asID:
		return normalizeID(text)
	case r.form == asTime && isRFC3339(text):
		return text, nil
	case r.form == asGrade:
		if digit := text[0] - '0'; digit > 9 {
			return text, nil
		}
		return nz.number(r, bytes.TrimSuffix(text, []byte("%")))
	case isNull(text):
		return nil, nil
	case r.form == asNumber:
		return nz.number(r, text)
	case r.form == asBoolean:
		return bytes.TrimSuffix(text, []byte(".0")), nil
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

// isNull knows how R, spreadsheets and databases write that there is no value.
func isNull(text []byte) bool {
	switch string(text) {
	case "NA", "N/A", "n/a", "NULL", "null", `\N`:
		return true
	}
	return false
}

var roundedID = regexp.MustCompile(`^\d([.,]\d+[eE]\+?|[eE]\+)\d+$`)

func normalizeID(id []byte) ([]byte, *events.Problem) {
	switch n := len(id); {
	case n > 3 && id[0] == '=' && id[1] == '"' && id[n-1] == '"':
		return id[2 : n-1], nil // how an export stops Excel from dropping zeros
	case n > 3 && id[1]-'0' > 9 && roundedID.Match(id):
		return id, &events.Problem{Cause: student.Unreadable, What: "has been rounded as a number, and its last digits are lost; export ids as text"}
	}
	return id, nil
}
