package kafkaio_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"termrisk/internal/kafkaio"
)

func TestNoRequestGoesToABrokerDuringItsThrottle(t *testing.T) {
	const throttle = 400 * time.Millisecond
	c := newCluster(t, 1, 1)
	c.Throttle(kmsg.Fetch, 1, throttle)
	began := time.Now()
	require.NoError(t, c.client.Await(t.Context(), c.follow().at, time.Second))
	_, err := c.client.Edges(t.Context(), c.partitions, kafkaio.End)
	require.NoError(t, err)
	require.GreaterOrEqual(t, time.Since(began), throttle)
}

func TestReadToOutlastsAThrottle(t *testing.T) {
	c := newCluster(t, 1, 1)
	c.client.SetPatience(100 * time.Millisecond)
	c.write(0, "a")
	over := time.Now().Add(5500 * time.Millisecond) // longer than it waits for a log that ends too soon
	fetches := c.count(kmsg.Fetch)
	c.ControlKey(kmsg.Fetch.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		c.KeepControl()
		response := request.ResponseKind().(*kmsg.FetchResponse)
		response.ThrottleMillis = 500
		return response, nil, time.Now().Before(over)
	})
	at, end := kafkaio.Offsets{}, kafkaio.Offsets{c.partitions[0]: 1}
	require.NoError(t, c.client.NewReader().ReadTo(t.Context(), at, end, func(kafkaio.Partition, *kafkaio.Message) error { return nil }))
	require.Equal(t, end, at)
	require.LessOrEqual(t, fetches.Load(), int32(12))
}

func TestAThrottleEndsWithTheCallersContext(t *testing.T) {
	c := newCluster(t, 1, 1)
	c.Throttle(kmsg.Fetch, 1, time.Hour)
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	_, err := c.client.NewReader().Fetch(ctx, c.follow().at, 0)
	require.ErrorIs(t, err, context.DeadlineExceeded)
	require.ErrorContains(t, err, "quota")
}

// muting stands for Kafka's muted connections, which kfake lacks: it reads no produce request until a throttle is over.
type muting struct {
	sync.Mutex
	until, notAfter, producedAt time.Time
}

const (
	mute       = 900 * time.Millisecond
	sendWindow = 500 * time.Millisecond
)

func (m *muting) throttle(response kmsg.Response) (kmsg.Response, error, bool) { //nolint:revive // as kfake wants it
	m.Lock()
	defer m.Unlock()
	m.until = time.Now().Add(mute)
	response.(kmsg.SetThrottleResponse).SetThrottle(int32(mute.Milliseconds()))
	return response, nil, true
}

// requireProducedInTime publishes under a guard, which runs meanwhile once it has first been asked.
func (m *muting) requireProducedInTime(c *cluster, meanwhile func()) {
	c.ControlKey(kmsg.Produce.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		m.Lock()
		defer m.Unlock()
		time.Sleep(time.Until(m.until))
		m.producedAt = time.Now()
		return nil, nil, false
	})
	var once sync.Once
	w := c.client.NewWriter(c.partitions)
	w.Guard = func(context.Context) (time.Time, error) {
		m.notAfter = time.Now().Add(sendWindow)
		once.Do(meanwhile)
		return m.notAfter, nil
	}
	w.Add(topic, &kafkaio.Message{Value: []byte("a")})
	require.NoError(c.t, w.Flush(c.t.Context()))
	m.Lock()
	late := m.producedAt.Sub(m.notAfter)
	wasThrottled := !m.until.IsZero()
	m.Unlock()
	require.Negative(c.t, late)
	require.True(c.t, wasThrottled)
	c.follow().requireReads("0/0 a")
}

func TestAGuardedRequestNeverLiesOnAMutedConnection(t *testing.T) {
	throttleAFetch := func(c *cluster, m *muting) {
		c.ControlKey(kmsg.Fetch.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) { return m.throttle(request.ResponseKind()) })
		require.NoError(c.t, c.client.Await(c.t.Context(), c.follow().at, 0))
		time.Sleep(10 * time.Millisecond) // for the connection to go back to the pool
	}
	t.Run("muted before the guard is asked", func(t *testing.T) {
		c, m := newCluster(t, 1, 1), &muting{}
		throttleAFetch(c, m)
		m.requireProducedInTime(c, func() {})
	})
	t.Run("muted after it", func(t *testing.T) {
		c, m := newCluster(t, 1, 1), &muting{}
		m.requireProducedInTime(c, func() { throttleAFetch(c, m) })
	})
	t.Run("muted as it is opened", func(t *testing.T) {
		c, m := newCluster(t, 1, 1), &muting{}
		greeting, err := kmsg.NewPtrApiVersionsRequest().RequestWith(t.Context(), c.producer)
		require.NoError(t, err)
		c.ControlKey(kmsg.ApiVersions.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
			c.KeepControl()
			response := request.ResponseKind().(*kmsg.ApiVersionsResponse)
			response.ApiKeys = greeting.ApiKeys
			return m.throttle(response)
		})
		m.requireProducedInTime(c, func() {})
	})
}
