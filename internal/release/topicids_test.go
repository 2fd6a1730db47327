package release

import (
	"bytes"
	"encoding/binary"
	"io"
	"net"
	"sync"
)

// topicIDs lets kfake, which always draws a topic's id at random, seem to have the stored ids. Offsets in
// Redis and entries of the journal name them, and to termrisk another id is a topic that was deleted.
// It swaps the 16 bytes in every request and response, so the stored data itself is never rewritten.
type topicIDs struct {
	inRequests, inResponses sync.Map // from one [16]byte to another
}

// show makes clients see one id in place of another.
func (ids *topicIDs) show(shown, drawn [16]byte) {
	ids.inRequests.Store(shown, drawn)
	ids.inResponses.Store(drawn, shown)
}

func swap(message []byte, replacements *sync.Map) []byte {
	for key, value := range replacements.Range {
		from, to := key.([16]byte), value.([16]byte)
		message = bytes.ReplaceAll(message, from[:], to[:])
	}
	return message
}

// listen is for kfake.ListenFn.
func (ids *topicIDs) listen(network, address string) (net.Listener, error) {
	listener, err := net.Listen(network, address)
	return swappingListener{listener, ids}, err
}

type swappingListener struct {
	net.Listener
	ids *topicIDs
}

func (l swappingListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &swappingConn{Conn: conn, ids: l.ids}, nil
}

type swappingConn struct {
	net.Conn
	ids     *topicIDs
	request bytes.Buffer // the part that the broker has yet to read
}

// Read takes in a whole request at a time, so that no id is split between two reads.
func (c *swappingConn) Read(into []byte) (int, error) {
	if c.request.Len() == 0 {
		size := make([]byte, 4)
		if _, err := io.ReadFull(c.Conn, size); err != nil {
			return 0, err
		}
		body := make([]byte, binary.BigEndian.Uint32(size))
		if _, err := io.ReadFull(c.Conn, body); err != nil {
			return 0, err
		}
		c.request.Write(size)
		c.request.Write(swap(body, &c.ids.inRequests))
	}
	return c.request.Read(into)
}

// Write is given a whole response at a time.
func (c *swappingConn) Write(response []byte) (int, error) {
	return c.Conn.Write(swap(response, &c.ids.inResponses))
}
