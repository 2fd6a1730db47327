// Package ledger packs facts into bytes. A ledger is one student's stored facts, which a [Codec] reads
// and writes. New facts are gathered in a [Batch] and travel in blocks, one a shard. Compaction sorts the
// blocks into [FactsByStudent] and folds them into the ledgers. Every block and ledger carries its own
// texts, so none depends on another and an erased student leaves nothing behind.
// A [Loader] turns a ledger into a student.History.
package ledger
