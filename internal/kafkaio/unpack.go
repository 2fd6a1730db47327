package kafkaio

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// The layout of a record batch, format 2.
const (
	lengthAt  = 8
	lengthEnd = 12
	magicAt   = 16
	crcAt     = 17
	crcEnd    = 21

	codecBits        = 7
	logAppendTimeBit = 1 << 3
	transactionalBit = 1 << 4
	controlBit       = 1 << 5
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// unpacker walks record batches in place. kgo's own decoder makes an object of every record, which
// costs as much as parsing its JSON.
type unpacker struct {
	decompressor kgo.Decompressor
	plain        *plainBuffer
	message      Message
}

// plainBuffer lends the decompressor the same memory for every batch.
type plainBuffer struct{ bytes []byte }

func (b *plainBuffer) GetDecompressBytes([]byte, kgo.CompressionCodecType) []byte { return b.bytes[:0] }
func (b *plainBuffer) PutDecompressBytes([]byte)                                  {}

func newUnpacker() unpacker {
	plain := &plainBuffer{}
	return unpacker{decompressor: kgo.DefaultDecompressor(plain), plain: plain}
}

// Each passes visit the committed records of a fetch, and returns the offset to fetch next, which is
// past markers and aborted records too. Visit must not keep the message.
func (u *unpacker) Each(f *Fetched, visit func(*Message) error) (next int64, err error) {
	aborted := slices.SortedFunc(slices.Values(f.aborted), func(a, b kmsg.FetchResponseTopicPartitionAbortedTransaction) int {
		return cmp.Compare(a.FirstOffset, b.FirstOffset)
	})
	aborting := map[int64]bool{} // producers inside a transaction that will be aborted
	next = f.From
	for data := f.batches; startsWithBatch(data); {
		size := batchSize(data)
		var batch kmsg.RecordBatch
		if err := readBatch(&batch, data[:size]); err != nil {
			return next, fmt.Errorf("%s, offset %d: %w", f.Partition, next, err)
		}
		data = data[size:]
		f.noteEpoch(&batch)
		last := batch.FirstOffset + int64(batch.LastOffsetDelta)
		for ; len(aborted) > 0 && aborted[0].FirstOffset <= last; aborted = aborted[1:] {
			aborting[aborted[0].ProducerID] = true
		}
		switch {
		case batch.Attributes&controlBit != 0:
			if isAbortMarker(&batch) {
				delete(aborting, batch.ProducerID)
			}
		case batch.Attributes&transactionalBit != 0 && aborting[batch.ProducerID]:
		default:
			if err := u.records(&batch, next, visit); err != nil {
				return next, fmt.Errorf("%s, batch at offset %d: %w", f.Partition, batch.FirstOffset, err)
			}
		}
		next = max(next, last+1)
	}
	return next, nil
}

// startsWithBatch is false for the stump of one that the fetch's size cut off.
func startsWithBatch(data []byte) bool { return len(data) > crcEnd && batchSize(data) <= len(data) }

func batchSize(data []byte) int { return lengthEnd + int(binary.BigEndian.Uint32(data[lengthAt:])) }

func readBatch(batch *kmsg.RecordBatch, data []byte) error {
	switch {
	case len(data) <= crcEnd:
		return kbin.ErrNotEnoughData
	case data[magicAt] != 2:
		return errors.New("the records are in a format from before Kafka 0.11")
	case crc32.Checksum(data[crcEnd:], castagnoli) != binary.BigEndian.Uint32(data[crcAt:]):
		return errors.New("the batch fails its checksum")
	}
	return batch.ReadFrom(data)
}

func isAbortMarker(batch *kmsg.RecordBatch) bool {
	var marker kmsg.Record
	return marker.ReadFrom(batch.Records) == nil && len(marker.Key) >= 4 && binary.BigEndian.Uint16(marker.Key[2:]) == 0
}

func (u *unpacker) records(batch *kmsg.RecordBatch, from int64, visit func(*Message) error) (err error) {
	r := kbin.Reader{Src: batch.Records}
	if codec := kgo.CompressionCodecType(batch.Attributes & codecBits); codec != kgo.CodecNone && batch.NumRecords > 0 {
		if u.plain.bytes, err = u.decompressor.Decompress(batch.Records, codec); err != nil {
			return err
		}
		r.Src = u.plain.bytes
	}
	m := &u.message
	for range batch.NumRecords {
		r.Varint() // length
		r.Int8()   // attributes
		millis := batch.FirstTimestamp + r.Varlong()
		if batch.Attributes&logAppendTimeBit != 0 {
			millis = batch.MaxTimestamp
		}
		m.Time = min(max(millis, 0), math.MaxInt64/int64(time.Millisecond)) * int64(time.Millisecond)
		m.Offset = batch.FirstOffset + int64(r.Varint())
		m.Key = r.VarintBytes()
		m.Value = r.VarintBytes()
		m.Headers = m.Headers[:0]
		for range r.VarintArrayLen() {
			m.Headers = append(m.Headers, Header{Key: r.VarintString(), Value: r.VarintBytes()})
		}
		if !r.Ok() {
			return kbin.ErrNotEnoughData
		}
		if m.Offset >= from {
			m.Missing = m.Offset - from
			from = m.Offset + 1
			if err := visit(m); err != nil {
				return err
			}
		}
	}
	return nil
}
