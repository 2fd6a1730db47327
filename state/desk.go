package state

import (
	"context"
	"strconv"
	"sync"
)

// Desk is the scorer's hold on the state. Once any of its methods has failed it is void, and the
// scorer must claim a new one and find out afresh where things stand.
type Desk struct {
	store  *Store
	member string
	shards Shards

	mutex sync.Mutex
	fence string
}

var deskScript = loadScript("desk")

// Claim voids every earlier desk. Only the lease's holder can. It reports whether the last scorer
// left cleanly.
func (s *Store) Claim(ctx context.Context, member string) (desk *Desk, handedOver bool, err error) {
	desk = &Desk{store: s, member: member, fence: "claim", shards: Shards{store: s}}
	reply, err := desk.write(ctx, "claiming the scorer's desk", Write{})
	if err == nil {
		_, err = desk.shards.visit(ctx, "claim", EveryShard)
	}
	return desk, reply == int64(1), err
}

// Shards returns the desk's hold on the shards, which is for one goroutine.
func (d *Desk) Shards() *Shards { return &d.shards }

// Write is a change to what the scorer keeps.
type Write struct {
	Flags  map[int][]byte    // by page
	Post   map[string][]byte // into the outbox
	Posted []string          // out of it
	Report []byte
}

// Write stores a change whole. An empty one only proves that the desk still holds. It is safe for concurrent use.
func (d *Desk) Write(ctx context.Context, w Write) error {
	_, err := d.write(ctx, "writing flags", w)
	return err
}

func (d *Desk) write(ctx context.Context, operation string, w Write) (any, error) {
	var flags, post, posted []any
	for page, content := range w.Flags {
		flags = append(flags, page, content)
	}
	for name, parcel := range w.Post {
		post = append(post, name, parcel)
	}
	for _, name := range w.Posted {
		posted = append(posted, name)
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	fence := d.fence
	d.fence = NewToken()
	args := appendLists([]any{d.member, fence, d.fence, w.Report}, flags, post, posted)
	return d.store.run(ctx, operation, deskScript, d.store.keys(0, "scorer", "flags", "outbox"), args...)
}

// Flags reads the stored flags, by page.
func (s *Store) Flags(ctx context.Context) (map[int][]byte, error) {
	hash, err := s.hash(ctx, "flags")
	return byPage(hash), err
}

// Outbox reads the parcels that Kafka may not have yet, by name.
func (s *Store) Outbox(ctx context.Context) (map[string]string, error) { return s.hash(ctx, "outbox") }

func (s *Store) hash(ctx context.Context, name string) (hash map[string]string, err error) {
	err = s.do("reading "+name, func() (err error) {
		hash, err = s.client.HGetAll(ctx, s.key(0, name)).Result()
		return err
	})
	return hash, err
}

func byPage(hash map[string]string) map[int][]byte {
	pages := make(map[int][]byte, len(hash))
	for field, content := range hash {
		page, _ := strconv.Atoi(field)
		pages[page] = bytesOf(content)
	}
	return pages
}

// Report reads what the scorer last said of itself, and the names of the parcels in its outbox.
func (s *Store) Report(ctx context.Context) (report []byte, parcels []string, err error) {
	err = s.do("reading the report", func() error {
		pipe := s.client.Pipeline()
		names, text := pipe.HKeys(ctx, s.key(0, "outbox")), pipe.HMGet(ctx, s.key(0, "scorer"), "report")
		if _, err := pipe.Exec(ctx); err != nil {
			return err
		}
		report, parcels = bytesOf(text.Val()[0]), names.Val()
		return nil
	})
	return report, parcels, err
}
