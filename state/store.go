package state

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"termrisk/internal/connection"
	"termrisk/state/codec/ledger"
)

// format is the version of the layout of keys.
const format = "1"

// ErrConflict means that Redis is not as the writer last saw it, and that nothing was written.
var ErrConflict = errors.New("the state in Redis has changed under this writer")

// tags are the shards' hash tags, chosen so that their slots are evenly spread over a Redis Cluster.
var tags = [ledger.Shards]string{"0oc", "1p", "2q", "3hb", "4r", "5rc", "6f", "7jb", "8sc", "9j", "10jb", "11ad"}

// Store is one deployment's state. It is safe for concurrent use.
type Store struct {
	// Intercept, if set before use, wraps every operation, named by one of the Op constants. Simulations inject faults with it.
	Intercept func(operation string, call func() error) error

	client    redis.UniversalClient
	namespace string
}

// Tag is the part of its keys that keeps a shard on one node of a cluster.
func Tag(shard int) string { return "{" + tags[shard] + "}" }

func (s *Store) key(shard int, name string) string {
	return s.namespace + ":" + Tag(shard) + ":" + name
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
func Open(ctx context.Context, namespace string, settings connection.Redis) (*Store, error) {
	options, err := clientOptions(settings)
	if err != nil {
		return nil, err
	}
	client := redis.NewUniversalClient(options)
	s := &Store{client: client, namespace: namespace}
	ctx, cancel := context.WithTimeout(ctx, 8*time.Second) // time to try a second address
	defer cancel()
	found, err := s.storedFormat(ctx)
	if err != nil {
		s.Close()
		return nil, fmt.Errorf("cannot connect to Redis at %s: %w", strings.Join(options.Addrs, ", "), s.explain(err, options))
	}
	if found != nil && found != format {
		s.Close()
		return nil, fmt.Errorf("the state in Redis has format %s, and this release reads format %s", found, format)
	}
	return s, nil
}

// storedFormat asks every shard, though only the first has an answer, to prove that all can be reached.
// It avoids HGET, whose "no such field" is the same error as a sentinel's "no such master".
func (s *Store) storedFormat(ctx context.Context) (any, error) {
	pipe := s.client.Pipeline()
	for shard := range ledger.Shards {
		pipe.HMGet(ctx, s.key(shard, "scorer"), "format")
	}
	replies, err := pipe.Exec(ctx)
	if err != nil {
		return nil, err
	}
	return replies[0].(*redis.SliceCmd).Val()[0], nil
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
