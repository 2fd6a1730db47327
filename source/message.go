package source

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"time"

	"termrisk/config"
	"termrisk/events"
	"termrisk/internal/kafkaio"
	"termrisk/student"
)

// messageReader reads the messages of one topic, or the lines of a JSON file, through each of its
// sources. It is not safe for concurrent use.
type messageReader struct {
	mappers    []*mapper
	inFile     bool
	value, key unpacker
	document   document
	changes    []change
	readings   []Reading // their memory is kept from message to message
	replaced   []bool    // by reading: it retracts what a row said before an update
}

func newMessageReader(cfg *config.Config, topic string, names *student.Names) *messageReader {
	schemas := newRegistry(cfg.SchemaRegistry)
	r := &messageReader{
		value: unpacker{registry: schemas, header: "__value_schema_id"},
		key:   unpacker{registry: schemas, header: "__key_schema_id"},
	}
	for _, s := range Of(cfg, topic) {
		for _, part := range s.Parts() {
			r.mappers = append(r.mappers, newMapping(cfg, part).newMapper(names, newLocale(s.Files)))
		}
	}
	return r
}

func (r *messageReader) Read(ctx context.Context, message *kafkaio.Message) ([]Reading, error) {
	r.readings = r.readings[:0]
	r.replaced = r.replaced[:0]
	r.document.message = message
	value, err := r.value.unpack(ctx, message.Value, message.Headers)
	if _, bad := errors.AsType[*events.Problem](err); bad && r.skipsByHeaders() {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	r.document.key = nil
	if value == nil || slices.ContainsFunc(r.mappers, (*mapper).readsKey) {
		if r.document.key, err = r.key.unpackKey(ctx, message); err != nil {
			return nil, err
		}
	}
	for _, m := range r.mappers {
		var problem *events.Problem
		r.changes, problem = r.unwrap(r.changes[:0], m.Source, value)
		for i := 0; i < len(r.changes) && problem == nil; i++ {
			problem = r.apply(m, &r.changes[i])
		}
		if problem != nil {
			return nil, problem
		}
	}
	r.dropOverwritten()
	return r.readings, nil
}

// skipsByHeaders reports whether every source's filter rules a message out without its value, as on
// a topic of CloudEvents that carries other formats too.
func (r *messageReader) skipsByHeaders() bool {
	r.document.key = nil
	return !slices.ContainsFunc(r.mappers, func(m *mapper) bool {
		return r.document.fetch(m, &change{}) != nil || m.keeps(m.values, true)
	})
}

var yes = []byte("true")

// isChange is true of a database's update or delete.
func (c *change) isChange() bool { return c.kind != written && c.kind != snapshot }

func (r *messageReader) apply(m *mapper, c *change) *events.Problem {
	retracts := c.kind == deleted || c.kind == replaced || c.kind == tombstone
	problem := r.document.fetch(m, c)
	if failed := m.failedCondition(m.values); failed != nil && !retracts {
		return failed
	}
	if !m.keeps(m.values, retracts && c.kind != replaced) {
		return nil
	}
	clear(m.Record) // an envelope sets fields that have no rule
	if problem == nil {
		problem = m.fill(retracts)
	}
	if problem == nil {
		if retracts {
			m.Record[student.FieldDeleted] = yes
		}
		m.Facts, problem = m.facts(r.date(m, c), c.isChange())
	}
	switch {
	case problem == nil && len(m.Facts) == 0:
	case problem == nil:
		r.add(m, c)
	case c.kind == replaced:
		return nil // a database need not log the old row, and one that was rejected left nothing to retract
	case retracts && m.isBlank(m.values) && m.isOfItsTerm(problem):
		return nil // a term that the deleted row had nothing for
	case retracts && problem.Cause == student.MissingField:
		problem.What += " from this delete, so it names no fact; have the source send the whole row with it"
	}
	return m.nameTerm(problem)
}

// date settles the record's time between the mapping and the envelope.
func (r *messageReader) date(m *mapper, c *change) events.Arrival {
	arrival := events.Arrival{Time: r.document.message.Time, InFile: r.inFile}
	undated := len(m.Record[student.FieldTime]) == 0
	m.taken = time.Time{}
	switch {
	case c.kind == snapshot && undated && !c.committed.IsZero() && c.committed.Before(time.Unix(0, arrival.Time)):
		// A snapshot does not say when a row was written, but later commits must beat it.
		m.taken = c.committed
		return events.Arrival{Time: c.committed.UnixNano()}
	case c.kind != snapshot && !c.committed.IsZero():
		// A row's own date may not move on an update, and is the old one on a delete.
		start := len(m.made)
		m.made = c.committed.UTC().AppendFormat(m.made, time.RFC3339Nano)
		m.Record[student.FieldTime] = m.made[start:]
	case c.kind == tombstone || c.kind == deleted:
		m.Record[student.FieldTime] = nil
	case undated:
		m.Record[student.FieldTime] = c.time
	}
	return arrival
}

// add copies a mapper's reading, which the next change would overwrite.
func (r *messageReader) add(m *mapper, c *change) {
	r.readings = slices.Grow(r.readings, 1)[:len(r.readings)+1]
	r.replaced = append(r.replaced, c.kind == replaced)
	kept := &r.readings[len(r.readings)-1]
	if len(kept.Record) != len(m.Record) {
		kept.Record = make(student.Record, len(m.Record))
	}
	for field, text := range m.Record {
		kept.Record[field] = append(kept.Record[field][:0], text...)
	}
	kept.Reader = m.Reader
	kept.Part = append(kept.Part[:0], m.Part...)
	kept.IsChange = c.isChange()
	kept.row = c.row
	kept.taken = m.taken
	kept.Facts = append(kept.Facts[:0], m.Facts...)
}

// dropOverwritten keeps the retraction of an updated row only if the row now speaks of another fact, or of none.
func (r *messageReader) dropOverwritten() {
	for i := len(r.readings) - 1; i >= 0; i-- {
		if last := len(r.readings) - 1; r.replaced[i] && r.isOverwritten(i) {
			for ; i < last; i++ { // swaps, so that no two readings share memory
				r.readings[i], r.readings[i+1] = r.readings[i+1], r.readings[i]
				r.replaced[i] = r.replaced[i+1]
			}
			r.readings = r.readings[:last]
			r.replaced = r.replaced[:last]
			i = last
		}
	}
}

func (r *messageReader) isOverwritten(old int) bool {
	before := &r.readings[old]
	for i, after := range r.readings {
		fields := before.Reader.Fields
		differs := func(field student.Field) bool {
			return fields.Spec(field).Identifies && !bytes.Equal(before.Record[field], after.Record[field])
		}
		if !r.replaced[i] && after.Reader.Fields.Feed == fields.Feed && !slices.ContainsFunc(fields.All, differs) {
			return true
		}
	}
	return false
}
