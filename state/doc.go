// Package state keeps termrisk's state in Redis. It moves bytes and guards their order; what the
// bytes mean is in the packages under codec.
//
// Students are spread over 12 shards. Each shard has an inbox of new facts, a ledger for each student,
// pages of rows that are ready to score, and a Meta that says where it stands. Every replica works
// through a Store. The scorer also has a FencedStore, which fails once another scorer has been at work.
//
// Every guarded write is one script on one hash slot that first checks what the writer last saw, so a
// repeat, a second writer or a rollback is refused instead of applied.
package state
