package kafkaio

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// ErrTruncated is wrapped by the error for a partition that no longer has records which were read
// from it, as after an unclean leader election. Others may have taken their offsets.
var ErrTruncated = errors.New("the log was cut back")

func truncated(p Partition, from, to int64) error {
	return fmt.Errorf("%s: %w, and the records read at offsets %d to %d are gone", p, ErrTruncated, from, to-1)
}

// epochEnd is a leader's word on an epoch: the latest that it has up to that one, and the offset after it.
type epochEnd struct {
	epoch  int32
	offset int64
}

// Intact returns how far the records before a position are still those in the log that a fetch came
// from (KIP-320): the position's own offset, unless the log has diverged. It asks the broker only when
// the position is from an earlier leader, and then only once.
func (c *Client) Intact(ctx context.Context, f *Fetched, at Position) (upTo int64, err error) {
	if f.leaderEpoch == noEpoch || c.newest[kmsg.OffsetForLeaderEpoch.Int16()] < 2 {
		return at.Offset, nil
	}
	for at.lastEpoch() != noEpoch && at.lastEpoch() != f.leaderEpoch {
		if at.lastEpoch() > f.leaderEpoch {
			return 0, fmt.Errorf("%s was read in leader epoch %d, but its leader is of epoch %d: %w",
				f.Partition, at.lastEpoch(), f.leaderEpoch, kerr.UnknownLeaderEpoch)
		}
		end, err := c.endOfEpoch(ctx, f, at.lastEpoch())
		if err != nil {
			return 0, fmt.Errorf("checking %s against its new leader: %w", f.Partition, err)
		}
		if end.offset < 0 || end.epoch > at.lastEpoch() { // it cannot say
			break
		}
		for at.lastEpoch() > max(end.epoch, noEpoch) { // the leader has nothing of these
			at = at.MovedTo(min(at.Offset, at.epochs[len(at.epochs)-1].offset))
		}
		at = at.MovedTo(min(at.Offset, end.offset))
		if at.lastEpoch() == end.epoch {
			break
		}
	}
	return at.Offset, nil
}

// IntactNow is Intact for a partition that the caller does not fetch itself, under the leader last heard of.
func (c *Client) IntactNow(ctx context.Context, p Partition, at Position) (upTo int64, err error) {
	err = c.rerouting(ctx, []Partition{p}, func() error {
		upTo, err = c.Intact(ctx, &Fetched{Partition: p, leaderEpoch: c.ByLeader([]Partition{p})[0].epochs[p]}, at)
		return err
	})
	return upTo, err
}

// endOfEpoch asks the leader that served a fetch where an earlier epoch ends. That cannot change while it leads.
func (c *Client) endOfEpoch(ctx context.Context, f *Fetched, epoch int32) (end epochEnd, err error) {
	c.mutex.Lock()
	l := c.leaders[f.Partition]
	end, known := l.epochEnds[epoch]
	c.mutex.Unlock()
	if l.epoch != f.leaderEpoch {
		return end, kerr.FencedLeaderEpoch
	} else if known {
		return end, nil
	}
	err = c.retrying(ctx, func() (err error) {
		end, err = c.askEndOfEpoch(ctx, f.Partition, l, epoch)
		return err
	}, nil)
	if err == nil && (end.offset >= 0 || !f.OutOfRange) { // a leader with a short log may know more once it has written
		c.mutex.Lock()
		defer c.mutex.Unlock()
		l.epochEnds[epoch] = end
	}
	return end, err
}

func (c *Client) askEndOfEpoch(ctx context.Context, p Partition, l leader, epoch int32) (end epochEnd, err error) {
	request := kmsg.NewPtrOffsetForLeaderEpochRequest()
	request.ReplicaID = -1
	request.Topics = []kmsg.OffsetForLeaderEpochRequestTopic{{
		Topic:      p.Topic,
		Partitions: []kmsg.OffsetForLeaderEpochRequestTopicPartition{{Partition: p.Index, CurrentLeaderEpoch: l.epoch, LeaderEpoch: epoch}},
	}}
	response, err := call[*kmsg.OffsetForLeaderEpochResponse](ctx, c, &exchange{broker: l.broker, request: request})
	if err != nil {
		return end, err
	}
	asked := checklist{p}
	for _, topic := range response.Topics {
		for _, answer := range topic.Partitions {
			_, err := asked.tick(topic.Topic, answer.Partition)
			if err = cmp.Or(err, kerr.ErrorForCode(answer.ErrorCode)); err != nil {
				return end, err
			}
			end = epochEnd{answer.LeaderEpoch, answer.EndOffset}
		}
	}
	return end, asked.complete(response)
}
