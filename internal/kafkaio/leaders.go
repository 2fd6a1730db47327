package kafkaio

import (
	"context"
	"slices"
)

// leader is who leads a partition in one leader epoch, and what has been learnt from it.
type leader struct {
	broker, epoch int32
	// settled means that its high watermark is known to have reached all that earlier leaders acknowledged.
	settled   bool
	epochEnds map[int32]epochEnd
}

// noteLeader needs the mutex held.
func (c *Client) noteLeader(p Partition, broker, epoch int32) {
	if l, known := c.leaders[p]; !known || l.broker != broker || l.epoch != epoch {
		c.leaders[p] = leader{broker: broker, epoch: epoch, epochEnds: map[int32]epochEnd{}}
	}
}

// BrokerPartitions is some partitions with one leader.
type BrokerPartitions struct {
	Broker     int32
	Partitions []Partition

	// epochs go with a request, so that the broker refuses it if there has been an election since.
	epochs map[Partition]int32
}

// ByLeader groups partitions by their leader as Partitions last saw it, keeping their order.
func (c *Client) ByLeader(partitions []Partition) []BrokerPartitions {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	var groups []BrokerPartitions
	for _, p := range partitions {
		l, known := c.leaders[p]
		if !known {
			l = leader{broker: anyBroker, epoch: noEpoch}
		}
		at := slices.IndexFunc(groups, func(g BrokerPartitions) bool { return g.Broker == l.broker })
		if at < 0 {
			at = len(groups)
			groups = append(groups, BrokerPartitions{Broker: l.broker, epochs: map[Partition]int32{}})
		}
		groups[at].Partitions = append(groups[at].Partitions, p)
		groups[at].epochs[p] = l.epoch
	}
	return groups
}

// topics cuts the partitions into runs of one topic.
func (b BrokerPartitions) topics() (runs [][]Partition) {
	for from, i := 0, 1; i <= len(b.Partitions); i++ {
		if i == len(b.Partitions) || b.Partitions[i].Topic != b.Partitions[from].Topic {
			runs = append(runs, b.Partitions[from:i])
			from = i
		}
	}
	return runs
}

// settle fails while a new leader's high watermark lags. A fetch would report that as the end, but
// the leader refuses to list its latest offset until it has caught up (KIP-207). It asks once an election.
func (c *Client) settle(ctx context.Context, group BrokerPartitions) error {
	c.mutex.Lock()
	unsettled := slices.ContainsFunc(group.Partitions, func(p Partition) bool {
		return !c.leaders[p].settled || c.leaders[p].epoch != group.epochs[p]
	})
	c.mutex.Unlock()
	if !unsettled {
		return nil
	}
	return c.listOffsets(ctx, group, End, Offsets{})
}

// noteSettled is for leaders that have listed their latest offsets.
func (c *Client) noteSettled(group BrokerPartitions) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for p, epoch := range group.epochs {
		if l, known := c.leaders[p]; known && l.epoch == epoch {
			l.settled = true
			c.leaders[p] = l
		}
	}
}
