package kafkaio

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/segmentio/kafka-go/protocol"
	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	anyBroker        = -1
	requestTimeout   = 15 * time.Second
	maxResponseBytes = 256 << 20
)

// versions is the newest version of each request that this package is written for. All are in
// Kafka 2.8 to 4; an older cluster gets its own newest.
var versions = map[kmsg.Key]int16{
	kmsg.Produce: 8, kmsg.Fetch: 11, kmsg.ListOffsets: 5, kmsg.Metadata: 10, kmsg.CreateTopics: 5, kmsg.DescribeConfigs: 2,
}

var (
	formatter = kmsg.NewRequestFormatter(kmsg.FormatterClientID(clientID))
	errLate   = errors.New("the right to publish ran out before the request could be sent")
)

// exchange is one request and its response, in the form that kafka-go's transport carries untouched.
type exchange struct {
	broker   int32
	request  kmsg.Request
	notAfter time.Time // if set, the request is dropped rather than sent later
	buffer   []byte    // reused for the request and then the response, which points into it
	response kmsg.Response
}

// call sends a request. After a failure the exchange must not be used again, as the transport may still hold it.
func call[Response kmsg.Response](ctx context.Context, c *Client, e *exchange) (response Response, err error) {
	key := e.request.Key()
	e.request.SetVersion(min(versions[kmsg.Key(key)], c.newest[key]))
	send := func() error {
		ctx, cancel := context.WithTimeout(ctx, requestTimeout)
		defer cancel()
		_, err := c.transport.RoundTrip(ctx, c.kafka.Addr, e)
		return err
	}
	if c.Intercept != nil {
		err = c.Intercept(kmsg.NameForKey(key), send)
	} else {
		err = send()
	}
	if deadline, has := ctx.Deadline(); err != nil && has && !time.Now().Before(deadline) {
		<-ctx.Done() // a socket can notice the caller's deadline a moment before the context does
	}
	if err != nil {
		return response, err
	}
	return e.response.(Response), nil
}

//revive:disable-next-line:var-naming kafka-go's interface spells it so.
func (e *exchange) ApiKey() protocol.ApiKey { return protocol.ApiKey(e.request.Key()) }

func (e *exchange) Broker(protocol.Cluster) (protocol.Broker, error) {
	return protocol.Broker{ID: e.broker}, nil
}

func (e *exchange) Required(map[protocol.ApiKey]int16) bool { return true }

func (e *exchange) RawExchange(conn io.ReadWriter) (protocol.Message, error) {
	const correlationID = 1 // a connection carries one request at a time, and is closed after any failure
	e.buffer = formatter.AppendRequest(e.buffer[:0], e.request, correlationID)
	if !e.notAfter.IsZero() && time.Now().After(e.notAfter) {
		return nil, errLate
	}
	if _, err := conn.Write(e.buffer); err != nil {
		return nil, err
	}
	var prefix [4]byte
	if _, err := io.ReadFull(conn, prefix[:]); err != nil {
		return nil, err
	}
	size := int(binary.BigEndian.Uint32(prefix[:]))
	if size > maxResponseBytes {
		return nil, fmt.Errorf("the broker announced a response of %d bytes", size)
	}
	e.buffer = slices.Grow(e.buffer[:0], size)[:size]
	if _, err := io.ReadFull(conn, e.buffer); err != nil {
		return nil, err
	}
	header := kbin.Reader{Src: e.buffer}
	if header.Int32() != correlationID {
		return nil, errors.New("the broker answered another request")
	}
	if e.request.IsFlexible() {
		kmsg.SkipTags(&header)
	}
	e.response = e.request.ResponseKind()
	return e, e.response.ReadFrom(header.Src)
}
