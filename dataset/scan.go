package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"termrisk/events"
	"termrisk/student"
)

// sink is where one worker puts what it reads.
type sink struct {
	record   func(*events.Reader, events.Record, []student.Fact) error
	endChunk func(number int) // may be nil
}

// file is one feed's file.
type file struct {
	path string
	feed student.Feed
	size int64
}

// files lists the folder's files with enrolment last, so that a running service that is sent them in
// this order has a student's history before it scores them.
func (f *Folder) files() (files []file, err error) {
	for _, feed := range []student.Feed{student.Grades, student.Attendance, student.Fees, student.Enrolment} {
		path := filepath.Join(f.Dir, feed.String()+".csv")
		if info, err := os.Stat(path); err == nil {
			files = append(files, file{path, feed, info.Size()})
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s has none of enrolment.csv, grades.csv, attendance.csv and fees.csv", f.Dir)
	}
	return files, nil
}

// scan cuts the files into chunks of whole rows, and has a worker a core (or one, to keep the order)
// read them. Of several faults it returns the earliest.
func (f *Folder) scan(ctx context.Context, inOrder bool, newSink func(*student.Names) sink) error {
	files, err := f.files()
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	count := runtime.GOMAXPROCS(0)
	if inOrder {
		count = 1
	}
	var workers sync.WaitGroup
	var first earliestFault
	chunks := make(chan *chunk)
	for range count {
		workers.Go(func() {
			names := student.NewNames(f.Config.Rules)
			out := newSink(names)
			for c := range chunks {
				reader := events.NewReader(c.feed, f.Config.Rules, names)
				if err := c.read(reader, events.Arrival{Time: f.Now.UnixNano(), InFile: true}, out); err != nil {
					first.note(c.number, err)
					stop()
				}
				if out.endChunk != nil {
					out.endChunk(c.number)
				}
				names.Reset()
				c.release()
			}
		})
	}

	var number int
	var done, total int64
	for _, file := range files {
		total += file.size
	}
	for _, file := range files {
		err = cutFile(file, f.Config.Rules, func(c *chunk) error {
			if done += int64(len(c.text)); f.Progress != nil {
				f.Progress(done, total)
			}
			c.number, number = number, number+1
			chunks <- c
			return ctx.Err()
		})
		if err != nil {
			break
		}
	}
	close(chunks)
	workers.Wait()
	if f.Progress != nil {
		f.Progress(total, total)
	}
	return cmp.Or(first.err, err)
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
