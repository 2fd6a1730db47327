package parallel

import (
	"errors"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
)

func useCores(t *testing.T, cores int) {
	t.Helper()
	before := runtime.GOMAXPROCS(cores)
	t.Cleanup(func() { runtime.GOMAXPROCS(before) })
}

func TestEachPieceRunsOnce(t *testing.T) {
	useCores(t, 4)
	for _, n := range []int{0, 1, 1000} {
		runs := make([]int32, n)
		Each(n, func(i int) { atomic.AddInt32(&runs[i], 1) })
		assert.Equal(t, slices.Repeat([]int32{1}, n), runs)
	}
}

func TestSpansCoverTheItemsAndOnlyTheLastIsShort(t *testing.T) {
	for n, want := range map[int][][2]int{
		8:  {{0, 4}, {4, 8}},
		10: {{0, 4}, {4, 8}, {8, 10}},
	} {
		spans := make([][2]int, len(want))
		Spans(n, 4, func(from, to int) { spans[from/4] = [2]int{from, to} })
		assert.Equal(t, want, spans)
	}
}

func TestThereIsAWorkerForEachCoreThatHasWork(t *testing.T) {
	useCores(t, 4)
	for pieces, want := range map[int]int32{2: 2, 100: 4} {
		var workers atomic.Int32
		err := Try(pieces, func() func(int) error {
			workers.Add(1)
			return func(int) error { return nil }
		})
		assert.NoError(t, err)
		assert.Equal(t, want, workers.Load())
	}
}

func TestNoWorkStartsAfterAFailure(t *testing.T) {
	useCores(t, 1)
	failure := errors.New("failure")
	var started []int
	err := Try(100, func() func(int) error {
		return func(i int) error {
			started = append(started, i)
			if i == 2 {
				return failure
			}
			return nil
		}
	})
	assert.ErrorIs(t, err, failure)
	assert.Equal(t, []int{0, 1, 2}, started)
}

func TestTheLowestPiecesErrorWinsEvenIfItComesLast(t *testing.T) {
	useCores(t, 2)
	errs := []error{errors.New("first"), errors.New("second")}
	secondFailed := make(chan struct{})
	err := Try(len(errs), func() func(int) error {
		return func(i int) error {
			if i == 0 {
				<-secondFailed
			} else {
				close(secondFailed)
			}
			return errs[i]
		}
	})
	assert.Equal(t, errs[0], err)
}
