package outbox

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"termrisk/internal/kafkaio"
	"termrisk/state"
)

const (
	// sendWindow is how long a scorer may send after Redis last confirmed its fence, and the journal its claim.
	sendWindow = 1500 * time.Millisecond
	// TakeoverDelay is how long its successor must wait after claiming the state: that window, and a
	// little for a request to land.
	TakeoverDelay = sendWindow + 500*time.Millisecond

	// flushAtBytes bounds what a writer holds before it sends.
	flushAtBytes = 8 << 20
)

var errOtherWriter = errors.New("someone else has published to it")

// producer is a scorer's way to Kafka. Each request needs Redis's recent word that the fence still
// holds, and each acknowledgement is counted, so that any record from elsewhere shows.
type producer struct {
	kafka        *kafkaio.Client
	fenced       *state.FencedStore
	confirmClaim func(context.Context) error
	partitions   []kafkaio.Partition
	now          func() time.Time

	mutex                    sync.Mutex
	writers                  map[int]*kafkaio.Writer
	ends                     kafkaio.Offsets // of the output topics, if nobody else has written since they were read
	fenceHeldAt, claimHeldAt time.Time
}

// writer returns the nth writer, for one goroutine at a time.
func (p *producer) writer(n int) *kafkaio.Writer {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.writers[n] == nil {
		w := p.kafka.NewWriter(p.partitions)
		w.Guard = p.guard
		w.Stored = p.countStored
		p.writers[n] = w
	}
	return p.writers[n]
}

// store makes a fenced write, which also renews the right to send.
func (p *producer) store(ctx context.Context, w state.Write) error {
	asked := p.now()
	if err := p.fenced.Write(ctx, w); err != nil {
		return err
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.fenceHeldAt = asked
	return nil
}

func (p *producer) guard(ctx context.Context) (notAfter time.Time, err error) {
	if p.timeLeft(&p.claimHeldAt) < sendWindow/2 {
		err = p.renewClaim(ctx)
	}
	if err == nil && p.timeLeft(&p.fenceHeldAt) < sendWindow/2 {
		err = p.store(ctx, state.Write{})
	}
	now := time.Now() // first, so that a freeze before the next line only shortens the time
	return now.Add(min(p.timeLeft(&p.claimHeldAt), p.timeLeft(&p.fenceHeldAt))), err
}

func (p *producer) renewClaim(ctx context.Context) error {
	asked := p.now()
	if err := p.confirmClaim(ctx); err != nil {
		return err
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.claimHeldAt = asked
	return nil
}

func (p *producer) timeLeft(heldAt *time.Time) time.Duration {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return heldAt.Add(sendWindow).Sub(p.now())
}

func (p *producer) countStored(partition kafkaio.Partition, _ int64, records int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if _, isOutput := p.ends[partition]; isOutput {
		p.ends[partition] += int64(records)
	}
}

// endsOf returns how far one output topic reaches.
func (p *producer) endsOf(topic string) kafkaio.Offsets {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	ends := kafkaio.Offsets{}
	for partition, end := range p.ends {
		if partition.Topic == topic {
			ends[partition] = end
		}
	}
	return ends
}

// checkEnds fails if the output topics do not end where this producer left them.
func (p *producer) checkEnds(ends kafkaio.Offsets) error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for partition, end := range ends {
		if expected, known := p.ends[partition]; !known || end != expected {
			return fmt.Errorf("%s: %w", partition, errOtherWriter)
		}
	}
	return nil
}
