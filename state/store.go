// Package state keeps termrisk's state in Redis. It moves bytes and guards their order; it knows
// nothing of what they mean. Every write is one script on one hash slot that first checks what the
// writer last saw, so a repeat, a second writer or a rollback is refused instead of applied.
package state

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
	"github.com/redis/go-redis/v9/maintnotifications"

	"termrisk/config"
	"termrisk/student/ledger"
)

// format is the version of the layout of keys.
const format = "1"

// ErrConflict means that Redis is not as the writer last saw it, and that nothing was written.
var ErrConflict = errors.New("the state in Redis has changed under this writer")

// tags are the shards' hash tags, chosen so that their slots are evenly spread over a Redis Cluster.
var tags = [ledger.Shards]string{"0oc", "1p", "2q", "3hb", "4r", "5rc", "6f", "7jb", "8sc", "9j", "10jb", "11ad"}

// Store is one deployment's state. It is safe for concurrent use.
type Store struct {
	// Intercept, if set before use, wraps every operation. Simulations inject faults with it.
	Intercept func(operation string, call func() error) error

	client    redis.UniversalClient
	namespace string
}

func (s *Store) key(shard int, name string) string {
	return s.namespace + ":{" + tags[shard] + "}:" + name
}

func (s *Store) keys(shard int, names ...string) []string {
	keys := make([]string, len(names))
	for i, name := range names {
		keys[i] = s.key(shard, name)
	}
	return keys
}

func init() { logging.Disable() } // its failures reach us as errors

// Open connects, or says why it cannot.
func Open(ctx context.Context, namespace string, settings config.Redis) (*Store, error) {
	client, where, err := connect(settings)
	if err != nil {
		return nil, err
	}
	s := &Store{client: client, namespace: namespace}
	found, err := client.HGet(ctx, s.key(0, "scorer"), "format").Result()
	if err != nil && !errors.Is(err, redis.Nil) {
		err = fmt.Errorf("cannot reach Redis at %s: %w", where, err)
	} else if err = nil; found != "" && found != format {
		err = fmt.Errorf("the state in Redis has format %s, and this release reads format %s", found, format)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func connect(settings config.Redis) (client redis.UniversalClient, where string, err error) {
	url, err := redis.ParseURL(settings.URL)
	if err != nil { // whose text may hold the password
		return nil, "", errors.New("redis.url must have the form redis://[user:password@]host:port/db, or rediss:// for TLS")
	}
	password, err := settings.Secret()
	if err != nil {
		return nil, "", fmt.Errorf("redis.%w", err)
	}
	const timeout = 10 * time.Second
	options := &redis.UniversalOptions{
		Addrs: []string{url.Addr}, DB: url.DB, TLSConfig: url.TLSConfig,
		Username: cmp.Or(settings.Username, url.Username), Password: cmp.Or(password, url.Password),
		Protocol: 2, DisableIdentity: true, MaintNotificationsConfig: &maintnotifications.Config{Mode: maintnotifications.ModeDisabled},
		// Callers know better than the library how to try again.
		MaxRetries: -1, DialerRetries: 1, ContextTimeoutEnabled: true, ReadTimeout: timeout, WriteTimeout: timeout,
	}
	if settings.TLS.On() {
		if options.TLSConfig, err = settings.TLS.Load(); err != nil {
			return nil, "", fmt.Errorf("redis.%w", err)
		}
	}
	if len(settings.Cluster) > 0 {
		options.Addrs, options.IsClusterMode = settings.Cluster, true
	} else if sentinel := settings.Sentinel; sentinel.Master != "" {
		options.Addrs, options.MasterName, options.SentinelUsername = sentinel.Addresses, sentinel.Master, sentinel.Username
		if options.SentinelPassword, err = sentinel.Secret(); err != nil {
			return nil, "", fmt.Errorf("redis.sentinel.%w", err)
		}
	}
	if options.TLSConfig != nil && settings.TLS.ServerName == "" && (options.IsClusterMode || options.MasterName != "") {
		options.TLSConfig.ServerName = "" // each node is verified by its own name, not the URL's
	}
	return redis.NewUniversalClient(options), strings.Join(options.Addrs, ", "), nil
}

// Close drops the connections.
func (s *Store) Close() { _ = s.client.Close() }

// do runs one operation, and gives its error a name.
func (s *Store) do(operation string, call func() error) (err error) {
	if s.Intercept != nil {
		err = s.Intercept(operation, call)
	} else {
		err = call()
	}
	switch {
	case err == nil:
		return nil
	case redis.HasErrorPrefix(err, "CONFLICT"):
		err = ErrConflict
	case redis.HasErrorPrefix(err, "BACKLOG"):
		err = ErrBacklog
	}
	return fmt.Errorf("%s in Redis: %w", operation, err)
}

// NewToken returns a text that no other writer will ever hold.
func NewToken() string { return rand.Text()[:16] }
