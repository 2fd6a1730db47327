package output

import (
	"fmt"
	"io"
	"sync"
	"time"
)

// Progress returns a function that reports how far a task has come: on a terminal as one line that
// rewrites itself, elsewhere as a line every few seconds. Quick tasks print nothing.
func Progress(w io.Writer, task string) func(done, total int64) {
	terminal := IsTerminal(w)
	interval := 5 * time.Second
	if terminal {
		interval = 300 * time.Millisecond
	}
	var mutex sync.Mutex
	next := time.Now().Add(interval)
	shown := false
	return func(done, total int64) {
		mutex.Lock()
		defer mutex.Unlock()
		switch {
		case done >= total:
			if shown && terminal {
				fmt.Fprint(w, "\r\x1b[K")
			}
			shown = false
		case time.Now().Before(next):
		case terminal:
			fmt.Fprintf(w, "\r\x1b[K%s: %d%%", task, 100*done/total)
			next = time.Now().Add(interval)
			shown = true
		default:
			fmt.Fprintf(w, "%s: %d%%\n", task, 100*done/total)
			next = time.Now().Add(interval)
		}
	}
}
