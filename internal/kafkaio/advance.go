package kafkaio

import (
	"context"
	"fmt"
	"maps"
	"time"

	"termrisk/internal/loop"
)

// ReadTo passes visit every committed record from the offsets in from, which it advances, to at
// least those in to. It steps over records that have expired, and fails as Advance does.
func (r *Reader) ReadTo(ctx context.Context, from, to Offsets, visit func(Partition, *Message) error) error {
	for stalls := 0; ; {
		behind := Offsets{}
		for p, end := range to {
			if from[p] < end {
				behind[p] = from[p]
			}
		}
		if len(behind) == 0 {
			return nil
		}
		moved, err := r.Advance(ctx, behind, visit)
		maps.Copy(from, behind)
		if err != nil {
			return err
		}
		if moved {
			stalls = 0
			continue
		}
		stalls++ // the broker says that there is no more, as it does while a transaction is open
		if stalls > 50 {
			return fmt.Errorf("%s ends before the offset that it reported", behind.Partitions()[0])
		}
		if err := loop.Sleep(ctx, 100*time.Millisecond); err != nil {
			return err
		}
	}
}

// Advance fetches without waiting for new records, passes visit what came, and moves the offsets past
// it. If none moved, every partition's leader has said that it has no more. It steps over records that
// have expired. If records that this reader has read are gone, it fails with ErrTruncated, and does
// so again until the caller changes that offset.
func (r *Reader) Advance(ctx context.Context, from Offsets, visit func(Partition, *Message) error) (moved bool, err error) {
	all, err := r.fetch(ctx, from, 0, func(f *Fetched) error {
		intact, err := r.client.Intact(ctx, f, r.position(f))
		if err == nil && intact < f.From {
			return truncated(f.Partition, intact, f.From)
		}
		return err
	})
	if err != nil {
		return false, err
	}
	for i := range all {
		f := &all[i]
		if f.OutOfRange {
			err = r.skipExpired(ctx, f, from)
		} else {
			err = r.read(f, from, visit)
		}
		if err != nil {
			return moved, err
		}
		moved = moved || from[f.Partition] != f.From
	}
	return moved, nil
}

// Positions returns where Advance has got to in each partition.
func (r *Reader) Positions() map[Partition]Position { return maps.Clone(r.positions) }

// position is where a fetch began, with the epochs before it if this reader is what got there.
func (r *Reader) position(f *Fetched) Position {
	return r.positions[f.Partition].MovedTo(f.From)
}

func (r *Reader) read(f *Fetched, from Offsets, visit func(Partition, *Message) error) error {
	next, err := r.Each(f, func(m *Message) error { return visit(f.Partition, m) })
	if err == nil {
		from[f.Partition] = next
	}
	r.positions[f.Partition] = r.position(f).After(f, from[f.Partition]) // which a visit that failed may have moved
	return err
}

func (r *Reader) skipExpired(ctx context.Context, f *Fetched, from Offsets) error {
	nearest, err := r.client.Nearest(ctx, f.Partition, f.From)
	if err != nil {
		return err
	}
	if nearest <= f.From { // equal if the log has grown again since the fetch
		return truncated(f.Partition, min(nearest, f.From-1), f.From)
	}
	from[f.Partition] = nearest
	return nil
}
