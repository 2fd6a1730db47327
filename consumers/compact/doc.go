// Package compact merges the facts in a shard's inbox into its students' ledgers, and keeps the shard's
// pages of rows in step with them.
//
// The Compactor watches this replica's shards and starts a job when one is due; a worker does the job.
// Retention deletes the ledgers of students who are long gone.
package compact
