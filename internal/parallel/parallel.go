// Package parallel spreads numbered, independent pieces of work over the cores, with one worker a
// core. [Each] runs every piece, [Spans] takes them in runs, and [Try] stops at a failure.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls work(i) for every i below n. Results that must not depend on the number of cores
// should be stored by i and combined in that order afterwards.
func Each(n int, work func(i int)) {
	_ = Try(n, func() func(int) error {
		return func(i int) error {
			work(i)
			return nil
		}
	})
}

// Try is Each for work that can fail or needs scratch space: newWorker is called once a core. After
// a failure no more work starts, and the error of the lowest i is returned.
func Try(n int, newWorker func() func(i int) error) error {
	var next atomic.Int64
	claim := func() int { return int(next.Add(1)) - 1 }
	var workers sync.WaitGroup
	errs := make([]error, n)
	for range min(n, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			work := newWorker()
			for i := claim(); i < n; i = claim() {
				errs[i] = work(i)
				if errs[i] != nil {
					next.Store(int64(n))
				}
			}
		})
	}
	workers.Wait()
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}

// Spans cuts n items into spans of at most size, and calls work on each.
func Spans(n, size int, work func(from, to int)) {
	Each((n+size-1)/size, func(i int) { work(i*size, min(n, (i+1)*size)) })
}
