package state

import (
	"context"
	"embed"
	"unsafe"

	"github.com/redis/go-redis/v9"
)

//go:embed lua
var sources embed.FS

func loadScript(name string) *redis.Script {
	prelude, _ := sources.ReadFile("lua/prelude.lua")
	body, err := sources.ReadFile("lua/" + name + ".lua")
	if err != nil {
		panic(err)
	}
	return redis.NewScript(string(prelude) + string(body))
}

type invocation struct {
	keys []string
	args []any
}

// runAll runs a script several times in one round trip. In a pipeline the library does not load a
// script that Redis has forgotten, so that is done here.
func (s *Store) runAll(ctx context.Context, sc *redis.Script, invocations []invocation) ([]*redis.Cmd, error) {
	results := make([]*redis.Cmd, len(invocations))
	pipe := s.client.Pipeline()
	for i, in := range invocations {
		results[i] = sc.EvalSha(ctx, pipe, in.keys, in.args...)
	}
	if _, err := pipe.Exec(ctx); err == nil {
		return results, nil
	} else if !redis.HasErrorPrefix(err, "NOSCRIPT") {
		return nil, err
	}
	for i, in := range invocations {
		if redis.HasErrorPrefix(results[i].Err(), "NOSCRIPT") {
			results[i] = sc.Run(ctx, s.client, in.keys, in.args...)
		}
		if err := results[i].Err(); err != nil {
			return nil, err
		}
	}
	return results, nil
}

// run runs a script once, as a named operation.
func (s *Store) run(ctx context.Context, operation string, sc *redis.Script, keys []string, args ...any) (reply any, err error) {
	err = s.do(operation, func() (err error) {
		reply, err = sc.Run(ctx, s.client, keys, args...).Result()
		return err
	})
	return reply, err
}

// bytesOf views a reply as bytes without copying it. Nothing writes to stored bytes once they are read.
func bytesOf(reply any) []byte {
	text, _ := reply.(string)
	return unsafe.Slice(unsafe.StringData(text), len(text))
}

// hashOf turns a script's copy of an HGETALL reply into a map.
func hashOf(reply any) map[string]string {
	pairs, _ := reply.([]any)
	hash := make(map[string]string, len(pairs)/2)
	for i := 0; i+1 < len(pairs); i += 2 {
		hash[pairs[i].(string)] = pairs[i+1].(string)
	}
	return hash
}

func flag(on bool) string {
	if on {
		return "1"
	}
	return ""
}
