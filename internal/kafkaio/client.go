// Package kafkaio is termrisk's only way to Kafka. kafka-go connects, authenticates and routes; the
// requests themselves are encoded with kmsg, because kafka-go's Reader delivers aborted transactions,
// skips lost records silently and checks no checksum, and its Writer can reorder on a retry.
//
// A Client makes Readers and Writers of Messages. A Partition names one incarnation of a topic's
// partition, and Offsets has an offset in each of some. A Position is an offset with the leader
// epochs before it, which show whether the log has diverged since.
package kafkaio

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/sasl"
	"github.com/segmentio/kafka-go/sasl/plain"
	"github.com/segmentio/kafka-go/sasl/scram"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"termrisk/internal/connection"
)

const clientID = "termrisk"

// OpProduce is how Client.Intercept names a request that publishes records.
var OpProduce = kmsg.Produce.Name()

// Client talks to one Kafka cluster. It is safe for concurrent use.
type Client struct {
	// Intercept, if set before use, wraps every request. Simulations inject faults with it.
	Intercept func(operation string, call func() error) error
	// Throttled, if set before use, is told of each throttle. A caller may then wait long on a cluster that is well.
	Throttled func()

	settings   connection.Kafka
	seeds      net.Addr
	transport  *kafka.Transport
	compressor kgo.Compressor  // nil for none
	newest     map[int16]int16 // the cluster's newest version of each request
	patience   time.Duration   // with a broker that misroutes or leaves things out

	mutex          sync.Mutex
	leaders        map[Partition]leader
	throttledUntil map[int32]time.Time // by broker
}

var codecs = map[string]kgo.CompressionCodec{
	"none": kgo.NoCompression(), "gzip": kgo.GzipCompression(), "snappy": kgo.SnappyCompression(),
	"lz4": kgo.Lz4Compression(), "zstd": kgo.ZstdCompression(),
}

// Connect reaches the cluster, or says why it cannot.
func Connect(ctx context.Context, settings connection.Kafka) (*Client, error) {
	// The transport needs to know only the brokers: Partitions finds the leaders.
	transport := &kafka.Transport{ClientID: clientID, MetadataTopics: []string{}, IdleTimeout: time.Minute, Dial: dialer(settings)}
	var err error
	if settings.TLS.On() {
		if transport.TLS, err = settings.TLS.Load(); err != nil {
			return nil, fmt.Errorf("kafka.%w", err)
		}
	}
	if settings.SASL.Mechanism != "" {
		if transport.SASL, err = mechanism(settings.SASL); err != nil {
			return nil, fmt.Errorf("kafka.sasl.%w", err)
		}
	}
	c := &Client{
		settings: settings, seeds: kafka.TCP(settings.Brokers...), transport: transport, patience: 10 * time.Second,
		newest: map[int16]int16{}, leaders: map[Partition]leader{}, throttledUntil: map[int32]time.Time{},
	}
	if c.compressor, err = kgo.DefaultCompressor(codecs[settings.Compression]); err != nil {
		return nil, err
	}
	if err := c.handshake(ctx); err != nil {
		c.Close()
		return nil, fmt.Errorf("cannot connect to Kafka at %s: %w", strings.Join(settings.Brokers, ", "), explain(err, settings))
	}
	return c, nil
}

// handshake learns the cluster's versions. A broker tells those to anyone, so it then asks for something that needs a login.
func (c *Client) handshake(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 8*time.Second) // time to try a second broker
	defer cancel()
	versions, err := call[*kmsg.ApiVersionsResponse](ctx, c, &exchange{broker: anyBroker, request: kmsg.NewPtrApiVersionsRequest()})
	if err != nil {
		return err
	}
	for _, key := range versions.ApiKeys {
		c.newest[key.ApiKey] = key.MaxVersion
	}
	_, err = c.metadata(ctx, metadataRequest(nil))
	return err
}

func explain(err error, settings connection.Kafka) error {
	switch {
	case errors.Is(err, kafka.SASLAuthenticationFailed):
		return errors.New("the login was refused; check kafka.sasl's username, password and mechanism")
	case errors.Is(err, kafka.UnsupportedSASLMechanism):
		return fmt.Errorf("this port does not offer kafka.sasl.mechanism %s", settings.SASL.Mechanism)
	case errors.Is(err, kafka.IllegalSASLState):
		return errors.New("this port takes no login, but kafka.sasl is set")
	}
	return connection.Explain(err, "kafka", settings.TLS.On())
}

func mechanism(settings connection.SASL) (sasl.Mechanism, error) {
	password, err := settings.Secret()
	if err != nil {
		return nil, err
	} else if password == "" {
		return nil, errors.New("username needs a password or a password_file")
	}
	algorithm := scram.SHA512
	switch settings.Mechanism {
	case "plain":
		return plain.Mechanism{Username: settings.Username, Password: password}, nil
	case "scram-sha-256":
		algorithm = scram.SHA256
	}
	login, err := scram.Mechanism(algorithm, settings.Username, password)
	if err != nil {
		return nil, errors.New("username or password has a character that SCRAM does not allow") // the library's error quotes it
	}
	return login, nil
}

// Close drops the connections.
func (c *Client) Close() { c.transport.CloseIdleConnections() }
