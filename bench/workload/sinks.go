package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/segmentio/kafka-go"
)

func toFolder(dir, config string) (sink, func()) {
	check(os.MkdirAll(dir, 0o755))
	check(os.WriteFile(filepath.Join(dir, "termrisk.yaml"), []byte(config), 0o644))
	files := map[string]*bufio.Writer{}
	for feed, names := range columns {
		files[feed] = bufio.NewWriter(must(os.Create(filepath.Join(dir, feed+".csv"))))
		fmt.Fprintln(files[feed], strings.Join(names, ","))
	}
	emit := func(feed string, values ...any) {
		fmt.Fprintf(files[feed], strings.Repeat(",%v", len(values))[1:]+"\n", values...)
	}
	return emit, func() {
		for _, f := range files {
			check(f.Flush())
		}
	}
}

func toKafka(address string) (sink, func()) {
	ctx := context.Background()
	broker := kafka.TCP(address)
	topics := []kafka.TopicConfig{{Topic: *namespace + ".control", NumPartitions: 1, ReplicationFactor: 1}}
	formats := map[string]string{}
	for feed, names := range columns {
		topics = append(topics, kafka.TopicConfig{Topic: *namespace + "." + feed, NumPartitions: *partitions, ReplicationFactor: 1})
		formats[feed] = `{"` + strings.Join(names, `":%#v,"`) + `":%#v}`
		if *extra {
			formats[feed] = `{"source":"sis-prod-02","schema":7,"campus":"North","audit":{"by":"import","ok":true},"note":null,` + formats[feed][1:]
		}
	}
	client := &kafka.Client{Addr: broker}
	created := must(client.CreateTopics(ctx, &kafka.CreateTopicsRequest{Topics: topics}))
	for _, err := range created.Errors {
		if !errors.Is(err, kafka.TopicAlreadyExists) {
			check(err)
		}
	}
	time.Sleep(time.Second) // until the new partitions have leaders in the client's metadata
	writer := &kafka.Writer{Addr: broker, Transport: &kafka.Transport{}, Balancer: kafka.Murmur2Balancer{}, RequiredAcks: kafka.RequireAll,
		BatchSize: *batchSize, BatchTimeout: 5 * time.Millisecond}
	check(writer.Compression.UnmarshalText([]byte(*codec)))
	var pending []kafka.Message
	flush := func() {
		check(writer.WriteMessages(ctx, pending...))
		pending = pending[:0]
	}
	emit := func(feed string, values ...any) {
		key := values[0].(string)
		if *randomKeys {
			key = fmt.Sprint(rand.Uint64())
		}
		if *rejects {
			values[1] = "1999-XX"
		}
		pending = append(pending, kafka.Message{Topic: *namespace + "." + feed, Key: []byte(key), Value: fmt.Appendf(nil, formats[feed], values...)})
		if len(pending) == 100_000 {
			flush()
		}
	}
	return emit, flush
}
