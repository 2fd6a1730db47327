package dataset

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"sync"

	"termrisk/events"
	"termrisk/internal/tabular"
	"termrisk/source"
	"termrisk/student"
)

// chunk is some rows of a file. Chunks are numbered through the folder.
type chunk struct {
	*tabular.Chunk
	file   *source.File
	number int
}

// sink is where one worker puts what it reads. Only record must be set.
type sink struct {
	record               func(r *source.Reading, line int) error
	skipped              func()
	problem              func(line int, problem *events.Problem) // without it, a bad row is an error
	startChunk, endChunk func(*chunk)
}

// scan cuts the files into chunks of whole rows, and has a worker a core (or one, to keep the order)
// read them. Of several faults it returns the earliest.
func (f *Folder) scan(ctx context.Context, inOrder bool, unreadable func(error) error, newSink func(*student.Names) sink) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	count := runtime.GOMAXPROCS(0)
	if inOrder {
		count = 1
	}
	var workers sync.WaitGroup
	var first earliestFault
	chunks := make(chan *chunk, count)
	for range count {
		workers.Go(func() {
			names := student.NewNames(f.Config.Rules)
			out := newSink(names)
			for c := range chunks {
				if first.precedes(c.number) {
					continue
				}
				if out.startChunk != nil {
					out.startChunk(c)
				}
				if err := c.read(c.file.NewReader(names, f.Now), out); err != nil {
					first.note(c.number, err)
					stop()
				}
				if out.endChunk != nil {
					out.endChunk(c)
				}
				names.Reset()
			}
		})
	}
	err := f.cut(ctx, chunks, unreadable)
	close(chunks)
	workers.Wait()
	return cmp.Or(first.err, err)
}

// cut sends every file's chunks. If unreadable is set, it decides whether a file's fault ends the scan.
func (f *Folder) cut(ctx context.Context, chunks chan<- *chunk, unreadable func(error) error) error {
	files, err := f.files()
	if err != nil {
		return err
	}
	var number int
	var done, total int64
	for _, file := range files {
		total += file.size
	}
	progress := func(done int64) {
		if f.Progress != nil {
			f.Progress(done, total)
		}
	}
	defer progress(total)
	cutFile := func(file file) error {
		opened, err := source.OpenFile(f.Config, file.source, file.path)
		if err != nil {
			return err
		}
		defer opened.Close()
		for ; ctx.Err() == nil; number++ {
			rows, err := opened.Next()
			if rows == nil {
				return err
			}
			progress(min(done+opened.Position(), total-1))
			chunks <- &chunk{rows, opened, number}
		}
		return nil
	}
	for _, file := range files {
		if err = cutFile(file); err != nil && unreadable != nil {
			err = unreadable(err)
		}
		done += file.size
		if err != nil || ctx.Err() != nil {
			break
		}
	}
	return cmp.Or(err, ctx.Err())
}

func (c *chunk) read(reader *source.RowReader, out sink) error {
	return c.Rows(func(row tabular.Row) error {
		readings, problem := reader.Read(row)
		switch {
		case len(readings) > 0:
		case problem != nil && out.problem == nil:
			return fmt.Errorf("%s: %s", c.file.Place(row.Line), problem.Quoting())
		case problem != nil:
			out.problem(row.Line, problem)
		case out.skipped != nil:
			out.skipped()
		}
		for i := range readings {
			if err := out.record(&readings[i], row.Line); err != nil {
				return err
			}
		}
		return nil
	})
}

type earliestFault struct {
	sync.Mutex
	chunk int
	err   error
}

func (e *earliestFault) note(chunk int, err error) {
	e.Lock()
	defer e.Unlock()
	if e.err == nil || chunk < e.chunk {
		e.chunk, e.err = chunk, err
	}
}

func (e *earliestFault) precedes(chunk int) bool {
	e.Lock()
	defer e.Unlock()
	return e.err != nil && e.chunk < chunk
}
