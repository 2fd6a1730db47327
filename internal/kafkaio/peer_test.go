package kafkaio_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"termrisk/internal/kafkaio"
)

// peer is franz-go's consumer. It fetches only while it is polled, so that it meets the faults set for it.
type peer struct {
	*kgo.Client
	t *testing.T
}

func (c *cluster) peer() peer {
	return peer{t: c.t, Client: c.kgo(kgo.ConsumeTopics(topic), kgo.FetchIsolationLevel(kgo.ReadCommitted()),
		kgo.FetchMaxWait(10*time.Millisecond), kgo.DisableFetchSessions(), kgo.MaxConcurrentFetches(0))}
}

// read polls until it has some number of records, and returns any loss that it reports on the way.
func (p peer) read(records int) (read []string, loss *kgo.ErrDataLoss) {
	ctx, cancel := context.WithTimeout(p.t.Context(), 20*time.Second)
	defer cancel()
	for len(read) < records {
		fetches := p.PollFetches(ctx)
		if err := fetches.Err(); !errors.As(err, &loss) {
			require.NoError(p.t, err, "after %v", read)
		}
		fetches.EachRecord(func(r *kgo.Record) { read = append(read, describe(r.Partition, r.Offset, r.Value)) })
	}
	return read, loss
}

func TestDeliversWhatFranzGoDoesUnderTheSameFaults(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			const partitions = 3
			c := newCluster(t, 2, partitions)
			random := rand.New(rand.NewPCG(seed, 0))
			ours, theirs := c.follow(), c.peer()
			transactions := c.kgo(kgo.TransactionalID("registrar"))
			faults := []func(){
				func() { c.Throttle(kmsg.Fetch, 2, 20*time.Millisecond) },
				func() { c.Omit(kmsg.Fetch, 3) },
			}
			for round := range 9 {
				if random.IntN(2) == 0 {
					c.ShufflePartitionLeaders()
				}
				for partition := range int32(partitions) { // kfake knows an epoch only by its records
					c.write(partition, "first")
				}
				committed := partitions
				for _, commit := range []bool{false, true, random.IntN(2) == 0} {
					require.NoError(t, transactions.BeginTransaction())
					for range 1 + random.IntN(4) {
						record := &kgo.Record{Topic: topic, Partition: random.Int32N(partitions), Value: fmt.Append(nil, round, commit)}
						require.NoError(t, transactions.ProduceSync(t.Context(), record).FirstErr())
						c.write(random.Int32N(partitions), "plain")
						committed++
						if commit {
							committed++
						}
					}
					require.NoError(t, transactions.EndTransaction(t.Context(), kgo.TransactionEndTry(commit)))
				}
				fault := faults[round%len(faults)]
				fault()
				want, loss := theirs.read(committed)
				require.Nil(t, loss)
				fault()
				ours.requireReads(want...)
			}
		})
	}
}

func TestFindsTheDivergenceThatFranzGoDoes(t *testing.T) {
	c := newCluster(t, 1, 1)
	ours, theirs := c.follow(), c.peer()
	c.write(0, "a", "b", "lost", "lost")
	want, _ := theirs.read(4)
	ours.requireReads(want...)

	c.Truncate(topic, 0, 2)
	c.write(0, "x", "y", "z")
	want, loss := theirs.read(3)
	require.NotNil(t, loss)
	_, err := ours.sync()
	require.ErrorIs(t, err, kafkaio.ErrTruncated)
	require.ErrorContains(t, err, fmt.Sprintf("offsets %d to %d are gone", loss.ResetTo, loss.ConsumedTo-1))
	ours.at[c.partitions[0]] = loss.ResetTo
	ours.requireReads(want...)
	require.Equal(t, []string{"0/2 x", "0/3 y", "0/4 z"}, want)
}
