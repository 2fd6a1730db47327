// Package consumers holds the stages of the service, one to a package. A record passes through them
// in this order:
//
//	ingest    reads the input topics into the shards' inboxes
//	compact   merges inboxes into ledgers and pages, and expires students who are long gone
//	scorer    on the leader alone: runs boundaries, and rescores pages that have changed
//	outbox    knows what subscribers were told, and tells them what differs
//
// The scorer works through snapshot, which scores a set of pages, reconcile, which finds what differs, and
// archive, which keeps the score history. Beside them, journal is the record of requests and decisions,
// membership and claim share the work among replicas, and maintenance runs slow jobs while input is quiet.
//
// No stage knows how the others are put together. Package app does that.
package consumers
