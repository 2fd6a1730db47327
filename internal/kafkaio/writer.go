package kafkaio

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// batchBytes keeps a batch well under the 1 MB that brokers allow by default.
const batchBytes = 512 << 10

// Writer collects records and sends them in order, acknowledged by all replicas. It is not safe for
// concurrent use, and must be dropped after a failure.
type Writer struct {
	// Guard, if set, is asked before each request and after any throttle, and says until when it may be sent.
	// A guarded writer never repeats a request, since even a leader that refused one may have passed it on.
	Guard func(context.Context) (notAfter time.Time, err error)
	// Stored, if set, is told of each batch that was acknowledged.
	Stored func(p Partition, firstOffset int64, records int)

	client     *Client
	topics     map[string]*topicQueues
	pending    int // bytes
	spare      []*batch
	record     []byte
	compressed bytes.Buffer
	buffer     []byte
}

type topicQueues struct {
	partitions []Partition
	numbers    []int
	queues     [][]*batch // by partition index
}

type batch struct {
	records             []byte
	count               int32
	firstTime, lastTime int64 // milliseconds
	encoded             []byte
}

// NewWriter returns a writer for the topics of these partitions, which must be all of each, in order.
func (c *Client) NewWriter(partitions []Partition) *Writer {
	w := &Writer{client: c, topics: map[string]*topicQueues{}}
	for _, p := range partitions {
		if w.topics[p.Topic] == nil {
			w.topics[p.Topic] = &topicQueues{}
		}
		t := w.topics[p.Topic]
		t.partitions = append(t.partitions, p)
		t.numbers = append(t.numbers, int(p.Index))
		t.queues = append(t.queues, nil)
	}
	return w
}

// TopicWriter is NewWriter for the partitions that the topics have now.
func (c *Client) TopicWriter(ctx context.Context, topics ...string) (*Writer, error) {
	partitions, err := c.Partitions(ctx, topics...)
	return c.NewWriter(partitions), err
}

// Add copies a message into the queue of the partition that Kafka's Java client would choose for its key.
func (w *Writer) Add(topic string, m *Message) { w.AddTo(topic, w.PartitionOf(topic, m.Key), m) }

// PartitionOf returns the index of the partition that Add chooses for a key.
func (w *Writer) PartitionOf(topic string, key []byte) int32 {
	return int32(kafka.Murmur2Balancer{Consistent: true}.Balance(kafka.Message{Key: key}, w.topics[topic].numbers...))
}

// AddTo is Add for a given partition.
func (w *Writer) AddTo(topic string, partition int32, m *Message) {
	queue := &w.topics[topic].queues[partition]
	millis := m.Time / int64(time.Millisecond)
	size := len(m.Key) + len(m.Value)
	if len(*queue) == 0 || len((*queue)[len(*queue)-1].records)+size > batchBytes {
		*queue = append(*queue, w.newBatch(millis))
	}
	b := (*queue)[len(*queue)-1]
	w.record = appendRecord(w.record[:0], m, millis-b.firstTime, b.count)
	w.pending += len(w.record)
	b.records = kbin.AppendVarint(b.records, int32(len(w.record)))
	b.records = append(b.records, w.record...)
	b.count++
	b.lastTime = max(b.lastTime, millis)
}

// appendRecord appends a record of a batch, less its length.
func appendRecord(out []byte, m *Message, timeDelta int64, offsetDelta int32) []byte {
	out = append(out, 0) // attributes
	out = kbin.AppendVarlong(out, timeDelta)
	out = kbin.AppendVarint(out, offsetDelta)
	out = kbin.AppendVarintBytes(out, m.Key)
	out = kbin.AppendVarintBytes(out, m.Value)
	out = kbin.AppendVarint(out, int32(len(m.Headers)))
	for _, header := range m.Headers {
		out = kbin.AppendVarintString(out, header.Key)
		out = kbin.AppendVarintBytes(out, header.Value)
	}
	return out
}

func (w *Writer) newBatch(millis int64) *batch {
	b := &batch{}
	if last := len(w.spare) - 1; last >= 0 {
		b, w.spare = w.spare[last], w.spare[:last]
	}
	*b = batch{records: b.records[:0], encoded: b.encoded[:0], firstTime: millis, lastTime: millis}
	return b
}

// Pending is how many bytes wait for Flush.
func (w *Writer) Pending() int { return w.pending }

// Flush sends everything. A partition has one batch in flight at a time, so its order holds.
func (w *Writer) Flush(ctx context.Context) error {
	w.pending = 0
	return w.flush(ctx, w.topics)
}

// FlushTopic sends the records of one topic, for a caller who needs them stored before any other.
func (w *Writer) FlushTopic(ctx context.Context, topic string) error {
	return w.flush(ctx, map[string]*topicQueues{topic: w.topics[topic]})
}

func (w *Writer) flush(ctx context.Context, topics map[string]*topicQueues) error {
	sendAll := func() error {
		for waiting := waitingIn(topics); len(waiting) > 0; waiting = waitingIn(topics) {
			for _, group := range w.client.ByLeader(waiting) {
				if err := w.send(ctx, group); err != nil {
					return fmt.Errorf("publishing to Kafka: %w", err)
				}
			}
		}
		return nil
	}
	if w.Guard != nil {
		return sendAll()
	}
	return w.client.rerouting(ctx, waitingIn(topics), sendAll)
}

func waitingIn(topics map[string]*topicQueues) (partitions []Partition) {
	for _, t := range topics {
		for i, queue := range t.queues {
			if len(queue) > 0 {
				partitions = append(partitions, t.partitions[i])
			}
		}
	}
	slices.SortFunc(partitions, Partition.Compare)
	return partitions
}

// send sends the first batch of each partition.
func (w *Writer) send(ctx context.Context, group BrokerPartitions) error {
	const allReplicas = -1
	request := &kmsg.ProduceRequest{Acks: allReplicas, TimeoutMillis: int32(requestTimeout.Milliseconds())}
	for _, run := range group.topics() {
		topic := kmsg.ProduceRequestTopic{Topic: run[0].Topic}
		for _, p := range run {
			topic.Partitions = append(topic.Partitions, kmsg.ProduceRequestTopicPartition{Partition: p.Index, Records: w.encode(w.topics[p.Topic].queues[p.Index][0])})
		}
		request.Topics = append(request.Topics, topic)
	}
	e := &exchange{broker: group.Broker, request: request, guard: w.Guard, buffer: w.buffer}
	w.buffer = nil // a failed exchange keeps it
	response, err := call[*kmsg.ProduceResponse](ctx, w.client, e)
	if err != nil {
		return err
	}
	w.buffer = e.buffer
	waiting := group.checklist()
	for _, topic := range response.Topics {
		for _, answer := range topic.Partitions {
			p, problem := waiting.tick(topic.Topic, answer.Partition)
			if problem = cmp.Or(problem, kerr.ErrorForCode(answer.ErrorCode)); problem == nil {
				w.acknowledge(p, answer.BaseOffset)
			} else {
				err = fmt.Errorf("%s: %w", p, problem)
			}
		}
	}
	if len(waiting) > 0 { // which is not asked again, as the batch may have been stored
		return fmt.Errorf("%s: the broker did not say whether it stored the records", waiting[0])
	}
	return err
}

func (w *Writer) acknowledge(p Partition, firstOffset int64) {
	queue := &w.topics[p.Topic].queues[p.Index]
	if w.Stored != nil {
		w.Stored(p, firstOffset, int((*queue)[0].count))
	}
	w.spare = append(w.spare, (*queue)[0])
	*queue = (*queue)[1:]
}

func (w *Writer) encode(b *batch) []byte {
	const none = -1
	header := kmsg.RecordBatch{
		PartitionLeaderEpoch: none, Magic: 2, LastOffsetDelta: b.count - 1, FirstTimestamp: b.firstTime, MaxTimestamp: b.lastTime,
		ProducerID: none, ProducerEpoch: none, FirstSequence: none, NumRecords: b.count, Records: b.records,
	}
	w.compressed.Reset()
	if w.client.compressor != nil {
		if compressed, codec := w.client.compressor.Compress(&w.compressed, b.records); codec > 0 {
			header.Records, header.Attributes = compressed, int16(codec)
		}
	}
	b.encoded = header.AppendTo(b.encoded[:0])
	finishBatch(b.encoded)
	return b.encoded
}

// finishBatch fills in a batch's length and checksum.
func finishBatch(data []byte) {
	binary.BigEndian.PutUint32(data[lengthAt:], uint32(len(data)-lengthEnd))
	binary.BigEndian.PutUint32(data[crcAt:], crc32.Checksum(data[crcEnd:], castagnoli))
}
