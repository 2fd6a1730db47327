package kafkaio_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"termrisk/internal/kafkaio"
)

func TestAReaderStopsWhenRecordsThatItReadAreGone(t *testing.T) {
	for name, after := range map[string][]string{"shorter": nil, "still shorter": {"x"}, "as long": {"x", "y"}, "longer": {"x", "y", "z"}} {
		t.Run(name, func(t *testing.T) {
			c := newCluster(t, 1, 1)
			f := c.follow()
			c.write(0, "a", "b", "c")
			f.requireReads("0/0 a", "0/1 b", "0/2 c")
			c.Truncate(topic, 0, 1)
			c.write(0, after...)
			c.Omit(kmsg.OffsetForLeaderEpoch, 1)
			for range 2 { // and growing does not heal it
				read, err := f.sync()
				require.ErrorIs(t, err, kafkaio.ErrTruncated)
				require.ErrorContains(t, err, "topic partition 0: the log was cut back, and the records read at offsets 1 to 2 are gone")
				require.Empty(t, read)
				require.EqualValues(t, 3, f.at[c.partitions[0]])
				c.write(0, "more", "more", "more")
			}
		})
	}
}

func TestTheDivergenceIsFoundBehindEpochsThatTheNewLeaderNeverSaw(t *testing.T) {
	c := newCluster(t, 1, 1)
	f := c.follow()
	c.write(0, "a", "b")
	for range 3 {
		c.elect(0)
		c.write(0, "lost")
	}
	f.requireReads("0/0 a", "0/1 b", "0/2 lost", "0/3 lost", "0/4 lost")
	c.Truncate(topic, 0, 2)
	c.write(0, "x", "y", "z", "w")
	_, err := f.sync()
	require.ErrorContains(t, err, "offsets 2 to 4 are gone")

	f.at[c.partitions[0]] = 2
	f.requireReads("0/2 x", "0/3 y", "0/4 z", "0/5 w")
}

// The old leader had stopped copying the new one's records of epoch 0 when it began to write its own.
func TestALongerRunOfAnEarlierEpochIsADivergenceToo(t *testing.T) {
	c := newCluster(t, 1, 1)
	c.write(0, "a", "b", "c", "d")
	c.elect(0)
	c.elect(0)
	c.write(0, "e")
	fetched, err := c.client.NewReader().Fetch(t.Context(), kafkaio.Offsets{c.partitions[0]: 3}, 0)
	require.NoError(t, err)
	for epochs, want := range map[string]int64{"0@0 1@2": 2, "0@0": 3, "": 3} {
		intact, err := c.client.Intact(t.Context(), &fetched[0], kafkaio.NewPosition(3, epochs))
		require.NoError(t, err)
		require.Equal(t, want, intact, epochs)
	}
}

func TestElectionsAndExpiryThatLoseNothingReadAreNoDivergence(t *testing.T) {
	c := newCluster(t, 2, 1)
	f := c.follow()
	c.write(0, "a", "unread")
	c.Truncate(topic, 0, 1)
	f.requireReads("0/0 a")
	c.write(0, "unread")
	c.Truncate(topic, 0, 1)
	c.write(0, "b")
	f.requireReads("0/1 b")
	for n := range int32(12) {
		c.elect(n % 2)
		f.requireReads()
		c.write(0, "c")
		f.requireReads(describe(0, int64(2+n), []byte("c")))
	}
	c.elect(0)
	c.write(0, "expired")
	require.NoError(t, c.DeleteRecords(topic, 0, 15))
	f.requireReads()
	c.write(0, "d")
	f.requireReads("0/15 d")
}
