package connection

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"syscall"
)

// Explain adds to an error the settings that could mend it. The section is "kafka" or "redis".
func Explain(err error, section string, usesTLS bool) error {
	var advice string
	var network *net.OpError
	errors.As(err, &network)
	hungUp := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE)
	silent := errors.Is(err, context.DeadlineExceeded) || errors.Is(err, os.ErrDeadlineExceeded)
	switch {
	case errors.As(err, new(x509.UnknownAuthorityError)):
		advice = "set %[1]s.tls.ca_file to the authority that signed the server's certificate"
	case errors.As(err, new(x509.HostnameError)):
		advice = "connect by a name in the server's certificate, or set %[1]s.tls.server_name to one"
	case network != nil && network.Op == "remote error": // a TLS alert
		advice = "the server wants a client certificate that it trusts: check %[1]s.tls.cert_file"
	case !hungUp && !silent && !errors.As(err, new(tls.RecordHeaderError)):
		return err
	case usesTLS:
		advice = "check the address, that this port speaks TLS, and whether it wants a login or %[1]s.tls.cert_file"
	default:
		advice = "check the address, and whether this port wants a login or %[1]s.tls"
	}
	return fmt.Errorf("%w; %s", err, fmt.Sprintf(advice, section))
}
