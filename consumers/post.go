package consumers

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"termrisk/internal/kafkaio"
	"termrisk/state"
)

// errOvertaken ends a tenure whose picture of what was said is out of date.
var errOvertaken = errors.New("someone else has published to it")

// post is a tenure's way to Kafka. Each request needs Redis's recent word that the desk still holds,
// and each acknowledgement is counted, so that any record from elsewhere shows.
type post struct {
	kafka      *kafkaio.Client
	desk       *state.Desk
	partitions []kafkaio.Partition
	now        func() time.Time

	mutex       sync.Mutex
	writers     map[int]*kafkaio.Writer
	ends        kafkaio.Offsets // of the output topics, if only this tenure has written since the recall
	confirmedAt time.Time
}

// writer returns the nth writer, for one goroutine at a time.
func (p *post) writer(n int) *kafkaio.Writer {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.writers[n] == nil {
		w := p.kafka.NewWriter(p.partitions)
		w.Guard, w.Stored, p.writers[n] = p.guard, p.stored, w
	}
	return p.writers[n]
}

// write is the desk's Write, which also renews the right to send.
func (p *post) write(ctx context.Context, w state.Write) error {
	asked := p.now()
	if err := p.desk.Write(ctx, w); err != nil {
		return err
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.confirmedAt = asked
	return nil
}

func (p *post) guard(ctx context.Context) (notAfter time.Time, err error) {
	if p.timeLeft() < sendWindow/2 {
		err = p.write(ctx, state.Write{})
	}
	return time.Now().Add(p.timeLeft()), err // in this order, a freeze between the two only shortens it
}

func (p *post) timeLeft() time.Duration {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.confirmedAt.Add(sendWindow).Sub(p.now())
}

func (p *post) stored(partition kafkaio.Partition, _ int64, records int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if _, isOutput := p.ends[partition]; isOutput {
		p.ends[partition] += int64(records)
	}
}

// check fails if the output topics hold anything that this tenure did not read or write, such as a
// request from a frozen scorer that woke.
func (p *post) check(ends kafkaio.Offsets) error {
	for partition, end := range ends {
		if expected, known := p.ends[partition]; !known || end != expected {
			return fmt.Errorf("%s: %w", partition, errOvertaken)
		}
	}
	return nil
}
