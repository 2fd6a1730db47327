package testbed

import (
	"maps"
	"slices"

	"github.com/stretchr/testify/require"

	"termrisk/state"
	"termrisk/state/codec/history"
	"termrisk/state/codec/ledger"
)

// ShardOf returns the text that the keys of a student's shard hold, for Restore.
func ShardOf(id string) string { return state.Tag(ledger.ShardOf([]byte(id))) }

// ArchivedStudents lists whom the history topic will have scores of once it is compacted.
func (b *Bed) ArchivedStudents() []string {
	b.t.Helper()
	latest := map[string][]byte{}
	for _, record := range b.Read(b.Config.Topics.History) {
		latest[string(record.Key)] = record.Value
	}
	maps.DeleteFunc(latest, func(_ string, chunk []byte) bool { return chunk == nil })
	ids, err := history.Students(slices.Collect(maps.Values(latest)))
	require.NoError(b.t, err)
	return ids
}
