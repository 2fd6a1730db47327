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
	kmsg.OffsetForLeaderEpoch: 3, kmsg.FindCoordinator: 2, kmsg.OffsetCommit: 7,
}

var (
	formatter = kmsg.NewRequestFormatter(kmsg.FormatterClientID(clientID))
	errLate   = errors.New("the right to publish ran out before the request could be sent")
)

// exchange is one request and its response, in the form that kafka-go's transport carries untouched.
type exchange struct {
	broker  int32
	request kmsg.Request
	// guard, if set, says until when the broker may get the request. It is dropped rather than sent later.
	guard    func(context.Context) (notAfter time.Time, err error)
	buffer   []byte        // reused for the request and then the response, which points into it
	response kmsg.Response // nil if a throttle kept the request back

	client   *Client
	notAfter time.Time
}

// call sends a request, once the broker's throttle is over. After a failure the exchange must not be
// used again, as the transport may still hold it.
func call[Response kmsg.Response](ctx context.Context, c *Client, e *exchange) (response Response, err error) {
	e.client = c
	for e.response == nil {
		if err := c.awaitThrottle(ctx, e.broker); err != nil {
			return response, fmt.Errorf("waiting out the throttle of a Kafka quota: %w", err)
		}
		if e.guard != nil {
			if e.notAfter, err = e.guard(ctx); err != nil {
				return response, err
			}
		}
		if err := c.roundTrip(ctx, e); err != nil {
			return response, err
		}
	}
	if c.Throttled != nil && throttleOf(e.response) > 0 {
		c.Throttled()
	}
	return e.response.(Response), nil
}

func (c *Client) roundTrip(ctx context.Context, e *exchange) (err error) {
	key := e.request.Key()
	send := func() error {
		ctx, cancel := context.WithTimeout(ctx, requestTimeout)
		defer cancel()
		_, err := c.transport.RoundTrip(ctx, c.seeds, e)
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
	return err
}

//revive:disable-next-line:var-naming kafka-go's interface spells it so.
func (e *exchange) ApiKey() protocol.ApiKey { return protocol.ApiKey(e.request.Key()) }

func (e *exchange) Broker(protocol.Cluster) (protocol.Broker, error) {
	return protocol.Broker{ID: e.broker}, nil
}

func (e *exchange) Required(map[protocol.ApiKey]int16) bool { return true }

func (e *exchange) RawExchange(conn io.ReadWriter) (_ protocol.Message, err error) {
	if e.guard != nil {
		if inTime, err := e.awaitUnmuted(conn); err != nil || !inTime {
			return e, err
		}
	}
	e.response, err = e.transmit(conn, e.request, e.client.version(e.request))
	return e, err
}

// awaitUnmuted waits until the broker reads from the connection, unless that leaves too little time.
// A request written any sooner would lie there, and could be taken up after its time.
func (e *exchange) awaitUnmuted(conn io.ReadWriter) (inTime bool, err error) {
	const margin = 50 * time.Millisecond // for a sleep that overruns
	state := stateOf(conn)
	if state.mutedUntil.IsZero() {
		const tellsThrottle = 2
		probe := kmsg.NewPtrApiVersionsRequest()
		if _, err := e.transmit(conn, probe, min(tellsThrottle, e.client.newest[probe.Key()])); err != nil {
			return false, err
		}
	}
	if left := time.Until(state.mutedUntil); left > 0 {
		if state.mutedUntil.Add(margin).After(e.notAfter) {
			return false, nil
		}
		time.Sleep(left)
	}
	return true, nil
}

func (c *Client) version(request kmsg.Request) int16 {
	return min(versions[kmsg.Key(request.Key())], c.newest[request.Key()])
}

// transmit writes a request, reads its response, and notes the throttle before anyone else can have the connection.
func (e *exchange) transmit(conn io.ReadWriter, request kmsg.Request, version int16) (kmsg.Response, error) {
	const correlationID = 1 // a connection carries one request at a time, and is closed after any failure
	request.SetVersion(version)
	e.buffer = formatter.AppendRequest(e.buffer[:0], request, correlationID)
	if e.guard != nil && time.Now().After(e.notAfter) {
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
	if request.IsFlexible() {
		kmsg.SkipTags(&header)
	}
	response := request.ResponseKind()
	if err := response.ReadFrom(header.Src); err != nil {
		return nil, err
	}
	mutedUntil := time.Now().Add(throttleOf(response))
	stateOf(conn).mutedUntil = mutedUntil
	e.client.noteThrottle(e.broker, mutedUntil)
	return response, nil
}
