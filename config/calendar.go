package config

import (
	"errors"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // the binary must not need the host's zone files

	"go.yaml.in/yaml/v3"

	"termrisk/student"
)

type term struct {
	ID       name      `yaml:"id"`
	Starts   name      `yaml:"starts"`
	Optional bool      `yaml:"optional"`
	Trigger  name      `yaml:"trigger"`
	Sessions []session `yaml:"sessions"`
}

// session is an id, or an id with a start.
type session struct {
	ID     name `yaml:"id"`
	Starts name `yaml:"starts"`
}

func (s *session) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		return node.Decode(&s.ID)
	}
	type plain session
	return decodeMapping(node, (*plain)(s), "id", "starts")
}

func (f *file) calendar() (*student.Calendar, error) {
	zone, err := time.LoadLocation(f.Timezone.value)
	if err != nil || zone == time.Local { // the host's zone would differ between replicas
		return nil, errorAt(f.Timezone.line, "timezone %q is unknown; use a name such as UTC or Europe/London", f.Timezone.value)
	}
	if f.CensusDays.value < 0 || f.CensusDays.value > 366 {
		return nil, errorAt(f.CensusDays.line, "census_days must be from 0 to 366")
	}
	if len(f.Terms) == 0 {
		return nil, errors.New("no terms are declared; list them in order under terms, each as {id: 2024-FA, starts: 2024-08-26}")
	}
	r := calendarReader{zone: zone, ids: map[string]bool{}}
	for i := range f.Terms {
		if err := r.addTerm(&f.Terms[i]); err != nil {
			return nil, err
		}
	}
	return student.NewCalendar(r.terms, zone, f.CensusDays.value), nil
}

// calendarReader checks each term against those before it.
type calendarReader struct {
	zone  *time.Location
	ids   map[string]bool // of terms and sessions, in lower case
	terms []student.Term
}

func (r *calendarReader) addTerm(t *term) error {
	id := t.ID.value
	line := max(t.ID.line, t.Starts.line)
	starts, isDate := r.midnight(t.Starts)
	switch {
	case id == "":
		return errorAt(line, "term %d has no id", len(r.terms)+1)
	case !r.takeID(id):
		return errorAt(line, "term %s is declared twice", id)
	case !isDate:
		return errorAt(line, "term %s needs starts, as a date such as 2024-08-26", id)
	case !slices.Contains([]string{"", "clock", "event"}, t.Trigger.value):
		return errorAt(t.Trigger.line, "trigger must be clock or event")
	}
	if len(r.terms) > 0 {
		before := &r.terms[len(r.terms)-1]
		if last := before.LastSession(); !starts.After(last.Starts) {
			return errorAt(line, "term %s must start after %s, which is declared before it; if one lies within another, "+
				"list it under that term's sessions, as in {id: 2024-FA, starts: 2024-08-26, sessions: [2024-FA1, 2024-FA2]}", id, last.ID)
		}
	}
	r.terms = append(r.terms, student.Term{ID: id, Starts: starts, Optional: t.Optional, OpensOnEvent: t.Trigger.value == "event"})
	for _, s := range t.Sessions {
		if err := r.addSession(&r.terms[len(r.terms)-1], s, max(line, s.ID.line)); err != nil {
			return err
		}
	}
	return nil
}

func (r *calendarReader) addSession(t *student.Term, s session, line int) error {
	id := s.ID.value
	before := t.LastSession()
	starts, isDate := before.Starts, true
	if s.Starts.value != "" {
		starts, isDate = r.midnight(s.Starts)
	}
	switch {
	case id == "":
		return errorAt(line, "a session of %s has no id", t.ID)
	case !r.takeID(id):
		return errorAt(line, "session %s has the id of a term or another session; to make ids such as 2024-FA-1, "+
			"have the source join two columns, as in term: [TERM, SESSION]", id)
	case !isDate:
		return errorAt(line, "session %s needs starts as a date, such as 2024-10-21", id)
	case starts.Before(before.Starts):
		return errorAt(line, "session %s must not start before %s", id, before.ID)
	}
	t.Sessions = append(t.Sessions, student.Session{ID: id, Starts: starts})
	return nil
}

// takeID reports whether an id was still free.
func (r *calendarReader) takeID(id string) bool {
	wasTaken := r.ids[strings.ToLower(id)]
	r.ids[strings.ToLower(id)] = true
	return !wasTaken
}

func (r *calendarReader) midnight(text name) (at time.Time, isDate bool) {
	date, err := time.Parse(time.DateOnly, text.value)
	at = student.OnWallClock(date, r.zone)
	return at, err == nil && at.Year() >= student.FirstYear && at.Year() <= student.LastYear
}
