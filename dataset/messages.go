package dataset

import (
	"cmp"
	"context"
	"slices"
	"time"

	"termrisk/config"
	"termrisk/events"
	"termrisk/source"
	"termrisk/student"
)

// Messages passes each record to emit in the native format, in the order of its file. But a feed with rows
// that combine, or with snapshots, goes by student, as those make it. Emit must not keep its arguments.
func (f *Folder) Messages(ctx context.Context, emit func(feed student.Feed, id, value []byte) error) error {
	files, err := f.files()
	if err != nil {
		return err
	}
	var isSettled [student.FeedCount]bool
	for _, file := range files {
		isSettled[file.source.Feed] = isSettled[file.source.Feed] || rewritesRows(file.source)
	}
	held := blocks{config: f.Config}
	release := func() error { return f.settledMessages(ctx, &held, emit) }
	var value []byte
	err = f.scan(ctx, true, nil, func(names *student.Names) sink {
		hold := held.newSink(names)
		last := student.FeedCount
		return sink{
			startChunk: hold.startChunk,
			endChunk: func(c *chunk) {
				if isSettled[c.file.Source().Feed] {
					hold.endChunk(c)
				}
			},
			record: func(r *source.Reading, line int) error {
				feed := r.Reader.Fields.Feed
				if feed != last {
					last = feed
					if err := release(); err != nil {
						return err
					}
				}
				if isSettled[feed] {
					return hold.record(r, line)
				}
				value = r.Native(value[:0])
				return emit(feed, r.Record[student.FieldStudentID], value)
			},
		}
	})
	if err != nil {
		return err
	}
	return release()
}

// rewritesRows reports whether a source's facts may be other than its rows say one by one.
func rewritesRows(s *config.Source) bool {
	return s.Repeats().Combines() || s.Snapshot == config.FullSnapshots
}

// settledMessages empties the blocks of one feed into records.
func (f *Folder) settledMessages(ctx context.Context, b *blocks, emit func(feed student.Feed, id, value []byte) error) error {
	byShard, files := b.take()
	if len(files) == 0 {
		return nil
	}
	feed := files[0].Source().Feed
	s := newSettler(f.Config, newFindings(f, files))
	writer := events.NewReader(feed, f.Config.Rules, s.names)
	record := writer.Fields.NewRecord()
	var value []byte
	for _, blocks := range byShard {
		ids, err := s.load(blocks)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		for i, id := range ids {
			rows := cutIntoRows(s.settle(i))
			for _, row := range rowsThatCount(rows, s.history.Stored()) {
				fillRecord(record, writer.Fields, id, row, s.names)
				value = writer.AppendJSON(value[:0], record)
				if err := emit(feed, record[student.FieldStudentID], value); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// cutIntoRows gives each fact a row of its own, but for what an enrolment says beside its status.
func cutIntoRows(facts []student.Fact) [][]student.Fact {
	return slices.Collect(runs(facts, func(f, first student.Fact) bool {
		return first.Kind == student.KindStatus && f.Kind != student.KindStatus && f.Code != student.Retracted
	}))
}

// rowsThatCount keeps the last row that gives each stored version, so that the service is not led through
// all that old snapshots said. An undated version that is then retracted would only flag a leaver for a moment.
func rowsThatCount(rows [][]student.Fact, stored []student.Fact) (kept [][]student.Fact) {
	wanted := map[student.Fact]bool{}
	for i, f := range stored {
		isTakenBack := f.Undated && i+1 < len(stored) && stored[i+1].Thing() == f.Thing() && stored[i+1].Code == student.Retracted
		wanted[f] = !isTakenBack
	}
	for _, row := range slices.Backward(rows) {
		if slices.ContainsFunc(row, func(f student.Fact) bool { return wanted[f] }) {
			kept = append(kept, row)
		}
		for _, f := range row {
			delete(wanted, f)
		}
	}
	slices.Reverse(kept)
	return kept
}

func fillRecord(record student.Record, fields *events.Fields, id string, row []student.Fact, names *student.Names) {
	clear(record)
	first := &row[0]
	record[student.FieldStudentID] = []byte(cmp.Or(names.Text(first.SentAs), id))
	record[student.FieldTerm] = []byte(names.Text(first.Term))
	if first.Time != student.Newest {
		record[student.FieldTime] = time.Unix(0, first.Time).UTC().AppendFormat(nil, time.RFC3339Nano)
	}
	if first.Code == student.Retracted {
		record[student.FieldDeleted] = []byte("true")
	}
	for i := range row {
		row[i].WriteFields(names, func(field, value string) { record[fields.Find([]byte(field))] = []byte(value) })
	}
}
