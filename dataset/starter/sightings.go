package starter

import (
	"context"
	"maps"
	"slices"
	"time"

	"termrisk/config"
	tsource "termrisk/source"
	"termrisk/student"
)

// sighting is what one table shows of one term.
type sighting struct {
	id       string
	rows     int
	starts   map[string]int // how many rows give each first day, as written
	earliest time.Time      // of the rows' other dates
}

// sight lists the terms that a field of a table names. Start and dates may be nil.
func sight(ctx context.Context, t *table, term *field, start *column, dates []*column) ([]*sighting, error) {
	var sightings []*sighting
	byID := map[string]*sighting{}
	reader := tsource.NewDateReader()
	var id []byte
	err := t.scan(ctx, func(cells [][]byte) {
		id = term.appendValue(id[:0], cells)
		s := byID[string(id)]
		if s == nil && (len(id) == 0 || len(sightings) == maxValues) {
			return
		}
		if s == nil {
			s = &sighting{id: string(id), starts: map[string]int{}}
			byID[s.id] = s
			sightings = append(sightings, s)
		}
		s.rows++
		if start != nil && len(s.starts) < maxValues && !isBlank(cells[start.at]) {
			s.starts[string(cells[start.at])]++
		}
		for _, c := range dates {
			if date, ok := reader.Read(cells[c.at]); ok {
				if s.earliest.IsZero() || date.Before(s.earliest) {
					s.earliest = date
				}
				break
			}
		}
	})
	return sightings, err
}

// appendValue joins a row's cells as a source does, to nothing if one is blank.
func (f *field) appendValue(value []byte, cells [][]byte) []byte {
	for i, c := range f.columns {
		if isBlank(cells[c.at]) {
			return value[:0]
		}
		if i > 0 {
			value = append(value, config.Joiner...)
		}
		value = append(value, cells[c.at]...)
	}
	return append(value, f.value...)
}

// start is the first day that most rows give, so that neither a late session nor a slip moves it.
func (s *sighting) start() time.Time {
	if len(s.starts) == 0 {
		return time.Time{}
	}
	written := slices.MaxFunc(slices.Sorted(maps.Keys(s.starts)), func(a, b string) int { return s.starts[a] - s.starts[b] })
	if date, err := time.Parse("20060102", written); err == nil {
		return date
	}
	if date, ok := tsource.NewDateReader().Read([]byte(written)); ok {
		return date
	}
	return time.Time{}
}

// dateColumns lists the source's columns that can say when a term starts, the best first.
func (s *source) dateColumns() (columns []*column) {
	for _, f := range s.fields {
		if f.spec != nil && (f.spec.Type == student.TypeMeeting || f.spec.Type == student.TypeDate) {
			columns = append(columns, f.columns...)
		}
	}
	if f := s.field("time"); f != nil {
		columns = append(columns, f.columns...)
	}
	return columns
}
