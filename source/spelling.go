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

// spelling is what a field holds, where systems and people spell that in several ways.
type spelling uint8

const (
	asText spelling = iota
	asID
	asBoolean
	asNumber
	asGrade
	asTime
	asDate
	asTermByDate
	asMeetingDate
)

func spellingOf(r *config.FieldRule, others []config.FieldRule, fields *events.Fields) spelling {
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

// speller rewrites values as the native format spells them. What it cannot read it leaves for
// events.Reader to refuse; it fails only where it knows more about why.
type speller struct {
	habits    *habits
	calendar  *student.Calendar
	wallClock bool // fine-grained epoch times are a database's local times, counted as if in UTC
	made      []byte
	dates     map[string]writtenDate
	layout    int // of clockLayouts, the last that fitted
}

func (s *speller) respell(r *rule, text []byte) ([]byte, *events.Problem) {
	switch {
	case r.spelling == asID:
		return respellID(text)
	case r.spelling == asTime && isRFC3339(text):
		return text, nil
	case r.spelling == asGrade:
		if digit := text[0] - '0'; digit > 9 {
			return text, nil
		}
		return s.number(r, bytes.TrimSuffix(text, []byte("%")))
	case isNull(text):
		return nil, nil
	case r.spelling == asNumber:
		return s.number(r, text)
	case r.spelling == asBoolean:
		return bytes.TrimSuffix(text, []byte(".0")), nil
	}
	t, problem := s.time(r, text)
	if problem != nil {
		return text, problem
	}
	start := len(s.made)
	switch hour, minute, second := t.Clock(); {
	case r.spelling == asTime, r.spelling == asMeetingDate && hour+minute+second > 0:
		s.made = t.UTC().AppendFormat(s.made, time.RFC3339Nano)
	case r.spelling != asTermByDate:
		s.made = t.AppendFormat(s.made, time.DateOnly)
	default:
		term := s.calendar.TermOn(t.Date())
		if term == student.NoTerm {
			return text, &events.Problem{Cause: student.UndeclaredTerm, What: "comes from a date that is in no term declared in the configuration"}
		}
		s.made = append(s.made, s.calendar.Terms[term].ID...)
	}
	return s.made[start:], nil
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

func respellID(id []byte) ([]byte, *events.Problem) {
	switch n := len(id); {
	case n > 3 && id[0] == '=' && id[1] == '"' && id[n-1] == '"':
		return id[2 : n-1], nil // how an export stops Excel from dropping zeros
	case n > 3 && id[1]-'0' > 9 && roundedID.Match(id):
		return id, &events.Problem{Cause: student.Unreadable, What: "has been rounded as a number, and its last digits are lost; export ids as text"}
	}
	return id, nil
}
