package chaos

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"termrisk/internal/kafkaio"
	"termrisk/internal/testbed"
	"termrisk/internal/testbed/servers"
)

// clientID is how termrisk names itself to brokers, and so what a quota goes by.
const clientID = "termrisk"

func newKgo(t *testing.T, options ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(append(options, kgo.SeedBrokers(servers.Address(brokers[0].Port)), kgo.MetadataMinAge(100*time.Millisecond))...)
	require.NoError(t, err)
	t.Cleanup(client.Close)
	return client
}

// readers is our client and franz-go's, side by side on one topic.
type readers struct {
	t      *testing.T
	ours   *kafkaio.Reader
	at     kafkaio.Offsets
	theirs *kgo.Client
}

func newReaders(t *testing.T, kafka *kafkaio.Client, topic string) *readers {
	starts, err := kafka.TopicEdges(t.Context(), kafkaio.Start, topic)
	require.NoError(t, err)
	theirs := newKgo(t, kgo.ClientID(clientID), kgo.ConsumeTopics(topic), kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.FetchMaxWait(time.Second))
	return &readers{t: t, ours: kafka.NewReader(), at: starts, theirs: theirs}
}

func describe(partition int32, offset int64, value []byte) string {
	return fmt.Sprintf("%d/%d %s", partition, offset, value)
}

// readOurs reads until our client says that there is no more.
func (r *readers) readOurs() (read []string, err error) {
	ctx, cancel := context.WithTimeout(r.t.Context(), testbed.Patience)
	defer cancel()
	for moved := true; moved && err == nil; {
		moved, err = r.ours.Advance(ctx, r.at, func(p kafkaio.Partition, m *kafkaio.Message) error {
			read = append(read, describe(p.Index, m.Offset, m.Value))
			return nil
		})
	}
	return read, err
}

// readTheirs reads some number of records, and returns any loss that franz-go reports on the way.
func (r *readers) readTheirs(records int) (read []string, loss *kgo.ErrDataLoss) {
	ctx, cancel := context.WithTimeout(r.t.Context(), testbed.Patience)
	defer cancel()
	for len(read) < records {
		fetches := r.theirs.PollFetches(ctx)
		if err := fetches.Err(); !errors.As(err, &loss) {
			require.NoError(r.t, err)
		}
		fetches.EachRecord(func(record *kgo.Record) { read = append(read, describe(record.Partition, record.Offset, record.Value)) })
	}
	return read, loss
}

// requireSame fails unless both deliver the same records, and this many.
func (r *readers) requireSame(records int) {
	r.t.Helper()
	ours, err := r.readOurs()
	require.NoError(r.t, err)
	theirs, loss := r.readTheirs(records)
	require.Nil(r.t, loss)
	require.Len(r.t, theirs, records)
	require.ElementsMatch(r.t, theirs, ours)
}
