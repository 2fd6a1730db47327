// Package ingest moves records from the input topics into the shards' inboxes, each exactly once.
//
// A PartitionConsumer fetches from some partitions, decodes the records into facts, and sorts them by
// shard into a batch. A shard takes its part of a batch only if it starts at that shard's offsets. The
// Assigner keeps consumers running for this replica's share of the partitions.
package ingest
