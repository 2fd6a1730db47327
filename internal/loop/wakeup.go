package loop

import "sync"

// Wakeup ends the pause of every loop that is waiting. Its zero value is ready for use.
type Wakeup struct {
	mutex sync.Mutex
	woken chan struct{}
}

// next returns a channel that the next Notify closes.
func (w *Wakeup) next() <-chan struct{} {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.woken == nil {
		w.woken = make(chan struct{})
	}
	return w.woken
}

// Notify wakes the loops.
func (w *Wakeup) Notify() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.woken != nil {
		close(w.woken)
		w.woken = nil
	}
}
