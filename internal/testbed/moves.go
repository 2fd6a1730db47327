package testbed

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/alicebob/miniredis/v2"
	"github.com/twmb/franz-go/pkg/kmsg"

	"termrisk/internal/embedded"
)

// MoveTopic configures another name for one of kafka.topics.
func (b *Bed) MoveTopic(key, topic string) {
	b.t.Helper()
	b.connections = strings.Replace(b.connections, "kafka: {", fmt.Sprintf("kafka: {topics: {%s: %s}, ", key, topic), 1)
	b.Configure(b.yaml)
}

// OnAnotherRedis returns a bed with the same namespace and Kafka, and an empty embedded Redis.
func (b *Bed) OnAnotherRedis() *Bed {
	b.t.Helper()
	server := miniredis.RunT(b.t)
	other := inNamespace(b.t, b.Config.Namespace, b.yaml, b.Config.Kafka.Brokers[0], "redis://"+server.Addr())
	other.Embedded = &embedded.Servers{Redis: server}
	other.SetClock(b.Now())
	return other
}

// WatchFetches returns a function that lists the topics which have been fetched from an embedded Kafka since.
func (b *Bed) WatchFetches() func() []string {
	var mutex sync.Mutex
	var topics []string
	b.Embedded.Kafka.ControlKey(kmsg.Fetch.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		mutex.Lock()
		defer mutex.Unlock()
		for _, topic := range request.(*kmsg.FetchRequest).Topics {
			topics = append(topics, topic.Topic)
		}
		return nil, nil, false
	})
	return func() []string {
		mutex.Lock()
		defer mutex.Unlock()
		return slices.Clone(topics)
	}
}
