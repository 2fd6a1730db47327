package journal

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"termrisk/config"
	"termrisk/events"
	"termrisk/internal/kafkaio"
	"termrisk/internal/loop"
)

// Journal follows the control and journal topics. It is safe for concurrent use.
type Journal struct {
	cfg    *config.Config
	kafka  *kafkaio.Client
	view   atomic.Pointer[View]
	models modelCache

	mutex     sync.Mutex
	reader    *kafkaio.Reader
	positions kafkaio.Offsets
	starts    kafkaio.Offsets
	latest    map[kafkaio.Partition]int64 // timestamps
	entries   []Entry
	commands  []*Command
	parts     map[string][]byte // of entries not yet whole
	changed   bool
}

// Open reads both topics to their ends.
func Open(ctx context.Context, cfg *config.Config, kafka *kafkaio.Client) (*Journal, error) {
	j := &Journal{
		cfg: cfg, kafka: kafka, reader: kafka.NewReader(), changed: true,
		positions: kafkaio.Offsets{}, starts: kafkaio.Offsets{}, latest: map[kafkaio.Partition]int64{}, parts: map[string][]byte{},
	}
	if err := j.Refresh(ctx); err != nil {
		return nil, err
	}
	_, err := j.Sync(ctx)
	return j, err
}

// View returns what has been read so far.
func (j *Journal) View() *View { return j.view.Load() }

// Refresh notices partitions that have come or gone.
func (j *Journal) Refresh(ctx context.Context) error {
	topics := j.cfg.Topics
	starts, err := j.kafka.TopicEdges(ctx, kafkaio.Start, topics.Control, topics.Journal)
	if err != nil {
		return err
	}
	j.mutex.Lock()
	defer j.mutex.Unlock()
	for p := range j.positions {
		if _, exists := starts[p]; !exists {
			j.forget(p)
		}
	}
	for p, start := range starts {
		if position, known := j.positions[p]; !known || position < start {
			j.positions[p] = start
			j.starts[p] = start
			j.changed = true
		}
		// What this process still remembers of the journal, the next will not.
		if p.Topic == topics.Journal && j.starts[p] < start {
			j.starts[p] = start
			j.changed = true
		}
	}
	return nil
}

// forget drops a partition that is gone, so that this process knows no more than one that starts now.
func (j *Journal) forget(p kafkaio.Partition) {
	delete(j.positions, p)
	delete(j.starts, p)
	if p.Topic == j.cfg.Topics.Journal {
		j.entries = nil
	}
	j.changed = true
}

// Sync returns a view that has everything acknowledged before the call.
func (j *Journal) Sync(ctx context.Context) (*View, error) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	for {
		moved, err := j.reader.Advance(ctx, j.positions, j.read)
		if errors.Is(err, kafkaio.ErrTruncated) {
			j.startOver()
			continue
		}
		if err != nil {
			j.changed = true // some records may have been read
			return nil, err
		}
		if !moved {
			break
		}
		j.changed = true
	}
	if j.changed {
		j.view.Store(j.newView())
		j.changed = false
	}
	return j.View(), nil
}

// startOver forgets everything, since some of it is no longer in Kafka. The scorer tells what was lost.
func (j *Journal) startOver() {
	j.reader = j.kafka.NewReader()
	j.positions = maps.Clone(j.starts)
	j.entries, j.commands = nil, nil
	clear(j.parts)
	clear(j.latest)
	j.changed = true
}

func (j *Journal) newView() *View {
	view := NewView(j.cfg.Rules.Calendar, slices.Clip(j.entries), j.commands)
	view.Positions = j.reader.Positions()
	for p, position := range j.positions {
		if p.Topic == j.cfg.Topics.Control {
			view.Instructions[p] = position
			view.ControlStart[p] = j.starts[p]
		} else {
			view.Instructions[p] = max(view.Instructions[p], 0) // even with none yet, so that a consumer which misses the first is refused
			view.noteLostEntries(p, j.starts[p])
		}
	}
	return view
}

// Await is Sync, after waiting a while for something new.
func (j *Journal) Await(ctx context.Context, wait time.Duration) (*View, error) {
	if wait == 0 {
		return j.Sync(ctx)
	}
	j.mutex.Lock()
	positions := maps.Clone(j.positions)
	j.mutex.Unlock()
	waitErr := j.kafka.Await(ctx, positions, wait)
	view, err := j.Sync(ctx) // which also finds new leaders
	if err == nil && waitErr != nil {
		err = loop.Sleep(ctx, wait/10)
	}
	return view, err
}

func (j *Journal) read(p kafkaio.Partition, m *kafkaio.Message) error {
	var err error
	if p.Topic == j.cfg.Topics.Control {
		j.readCommand(p, m)
	} else {
		err = j.readPart(p, m)
	}
	if err == nil {
		j.positions[p] = m.Offset + 1 // so that a later failure does not have it read twice
	}
	return err
}

func (j *Journal) readCommand(p kafkaio.Partition, m *kafkaio.Message) {
	j.latest[p] = max(j.latest[p], m.Time)
	c := &Command{Place: Place{Partition: p, Offset: m.Offset}, Time: m.Time, Order: j.latest[p]}
	c.Control, c.Problem = events.ReadControl(m.Value, j.cfg.Rules)
	j.commands = append(j.commands, c)
}

// An entry goes in as many records as its size needs. Each has a key of its own, so compaction keeps them all.
const (
	partBytes = 512 << 10
	keyFormat = "%s %d of %d"
)

func (j *Journal) readPart(p kafkaio.Partition, m *kafkaio.Message) error {
	var name string
	var part, parts int
	if _, err := fmt.Sscanf(string(m.Key), keyFormat, &name, &part, &parts); err != nil {
		return fmt.Errorf("offset %d is not a journal entry; only termrisk may write to this topic", m.Offset)
	}
	text := j.parts[name]
	if len(text) != (part-1)*partBytes {
		return nil // a repeat
	}
	text = append(text, m.Value...)
	if part < parts {
		j.parts[name] = text
		return nil
	}
	var entry Entry
	if err := json.Unmarshal(text, &entry); err != nil || entry.Format < 1 || entry.Format > newestFormat {
		return fmt.Errorf("offset %d is not a journal entry of format %d or earlier; was it written by a later release?", m.Offset, newestFormat)
	}
	delete(j.parts, name)
	entry.place = Place{Partition: p, Offset: m.Offset}
	j.entries = append(j.entries, entry)
	return nil
}
