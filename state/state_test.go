package state_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"termrisk/internal/testbed"
	"termrisk/state"
	"termrisk/state/codec/ledger"
)

func open(t *testing.T) (*testbed.Bed, *state.Store) {
	bed := testbed.New(t, testbed.SmallCollege)
	store, err := state.Open(t.Context(), bed.Config.Namespace, bed.Config.Redis)
	require.NoError(t, err)
	t.Cleanup(store.Close)
	return bed, store
}

func appendBlock(t *testing.T, store *state.Store, from int64, block string) error {
	var parts [ledger.Shards]state.Append
	parts[0] = state.Append{Moves: []state.Move{{Source: "p", From: from, To: from + 1}}, Entry: append(state.AppendEntryHead(nil, 1), block...), Records: 1}
	return store.Append(t.Context(), &parts)
}

func TestABatchIsTakenOnlyAtTheStoredOffset(t *testing.T) {
	_, store := open(t)
	const large = 1<<53 + 1 // which Lua's numbers cannot hold
	var parts [ledger.Shards]state.Append
	parts[0].Moves = []state.Move{{Source: "p", To: large}}
	require.NoError(t, store.Append(t.Context(), &parts))
	require.ErrorIs(t, appendBlock(t, store, large-1, "repeat"), state.ErrConflict)
	require.ErrorIs(t, appendBlock(t, store, large+1, "ahead"), state.ErrConflict)
	require.NoError(t, appendBlock(t, store, large, "next"))
	inbox, err := store.Inbox(t.Context(), 0, 0)
	require.NoError(t, err)
	require.Equal(t, [][]byte{[]byte("next")}, inbox.Blocks)
}

func TestAMergeNeverTrimsBlocksThatItDidNotRead(t *testing.T) {
	bed, store := open(t)
	require.NoError(t, appendBlock(t, store, 0, "read"))
	inbox, err := store.Inbox(t.Context(), 0, 0)
	require.NoError(t, err)
	bed.Restore(nil, "")
	require.NoError(t, appendBlock(t, store, 0, "never read"))
	_, err = store.Merge(t.Context(), 0, "", &state.Merge{Inbox: inbox, Finish: state.Trim})
	require.ErrorIs(t, err, state.ErrConflict)
}

func TestTheScorerNoticesARollbackAtItsNextCall(t *testing.T) {
	bed, store := open(t)
	_, _, err := store.Claim(t.Context(), "me")
	require.ErrorIs(t, err, state.ErrConflict, "only the leader may claim")
	_, err = store.Heartbeat(t.Context(), "me", time.Minute)
	require.NoError(t, err)
	fenced, _, err := store.Claim(t.Context(), "me")
	require.NoError(t, err)

	before := bed.Snapshot()
	_, _, err = fenced.Mark(t.Context())
	require.NoError(t, err)
	require.NoError(t, fenced.Write(t.Context(), state.Write{}))
	bed.Restore(before, "")
	_, err = fenced.TakePages(t.Context(), state.EveryShard, true)
	require.ErrorIs(t, err, state.ErrConflict)
	require.ErrorIs(t, fenced.Write(t.Context(), state.Write{}), state.ErrConflict)
}

func TestAScorerThatWasReplacedCannotWriteHistory(t *testing.T) {
	_, store := open(t)
	_, err := store.Heartbeat(t.Context(), "me", time.Minute)
	require.NoError(t, err)
	frozen, _, err := store.Claim(t.Context(), "me")
	require.NoError(t, err)
	successor, _, err := store.Claim(t.Context(), "me")
	require.NoError(t, err)
	write := func(chunk string) state.HistoryWrite {
		return state.HistoryWrite{Chunks: map[int][][]byte{7: {[]byte(chunk)}}}
	}

	require.NoError(t, successor.WriteHistory(t.Context(), write("fresh")))
	require.ErrorIs(t, frozen.WriteHistory(t.Context(), write("stale")), state.ErrConflict)
	histories, err := store.History(t.Context(), 7)
	require.NoError(t, err)
	require.Equal(t, [][]byte{[]byte("fresh")}, histories[0])
}
