package kafkaio

import (
	"context"
	"errors"
	"io"
	"net"
	"net/netip"
	"syscall"
	"time"

	"termrisk/internal/connection"
)

var errCleartext = errors.New("kafka.sasl.mechanism plain would send the password in the clear beyond loopback; " +
	"set kafka.tls, use SCRAM, or set kafka.sasl.allow_cleartext")

// dialer makes every connection: to the brokers that are configured, and to those that the cluster advertises.
func dialer(settings connection.Kafka) func(ctx context.Context, network, address string) (net.Conn, error) {
	d := &net.Dialer{Timeout: 3 * time.Second}
	if settings.SASL.Mechanism == "plain" && !settings.TLS.On() && !settings.SASL.AllowCleartext {
		d.Control = loopbackOnly
	}
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := d.DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return &trackedConn{Conn: conn, state: &connState{Addr: conn.LocalAddr()}}, nil
	}
}

// loopbackOnly is asked after a name is resolved and before anything is sent, so it judges where the name really leads.
func loopbackOnly(_, address string, _ syscall.RawConn) error {
	if to, err := netip.ParseAddrPort(address); err != nil || !to.Addr().IsLoopback() {
		return errCleartext
	}
	return nil
}

// connState is what the exchanges on one connection have learnt of it. It poses as the connection's
// local address, as nothing else of ours can be reached through the wrappers of TLS and kafka-go.
type connState struct {
	net.Addr
	// mutedUntil is when the broker will read from the connection again. It is zero until the first
	// exchange: kafka-go does not tell whether its own greeting was throttled.
	mutedUntil time.Time
}

type trackedConn struct {
	net.Conn
	state *connState
}

func (c *trackedConn) LocalAddr() net.Addr { return c.state }

func stateOf(conn io.ReadWriter) *connState { return conn.(net.Conn).LocalAddr().(*connState) }
