package state

// The operations of a Store, as its errors and Store.Intercept name them.
const (
	OpHeartbeat    = "sending a heartbeat"
	OpLeave        = "leaving"
	OpReadMetas    = "reading where the shards stand"
	OpReadOffsets  = "reading offsets"
	OpAppend       = "appending"
	OpReset        = "emptying a shard"
	OpReadMovable  = "reading merged facts"
	OpReadInbox    = "reading an inbox"
	OpReadLedgers  = "reading ledgers"
	OpScanLedgers  = "scanning ledgers"
	OpMerge        = "merging"
	OpPeekPages    = "reading pages"
	OpReadFlags    = "reading flags"
	OpReadOutbox   = "reading the outbox"
	OpReadProgress = "reading the scorer's progress"
	OpReadHistory  = "reading the history"
)

// The operations of a FencedStore.
const (
	OpClaim          = "fencing out earlier scorers"
	OpClaimShards    = "fencing the shards"
	OpWriteFlags     = "writing flags"
	OpMark           = "marking a barrier"
	OpSetMovable     = "letting merged facts move"
	OpTakeAllPages   = "taking all pages"
	OpTakeDirtyPages = "taking changed pages"
	OpWriteHistory   = "writing the history"
	OpReadRejects    = "reading rejects"
	OpDropRejects    = "dropping rejects"
)
