package ingest

import (
	"bytes"

	"termrisk/internal/kafkaio"
)

// compacted counts the records that compaction has removed from a fetch, by how their survivors are keyed.
// Under a key for each fact it removes only old versions. Under a key for each student it removes facts.
type compacted struct{ byStudent, otherwise int64 }

func (c *compacted) note(survivor *kafkaio.Message, id []byte) {
	if bytes.Equal(bytes.Trim(survivor.Key, ` "`), id) {
		c.byStudent += survivor.Missing
	} else {
		c.otherwise += survivor.Missing
	}
}

// hasLostFacts goes by the majority, since a survivor need not have the key of the records before it.
func (c *compacted) hasLostFacts() bool { return c.byStudent > c.otherwise }
