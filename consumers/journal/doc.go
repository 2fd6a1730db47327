// Package journal is what a deployment has been asked and what it has decided. A Command is a record
// of the control topic: a Request to open a term, an erasure, or its lifting. An Entry is a decision
// in the journal topic, such as a Run with its thresholds, a model, a Merge of two ids, a Discard, or an
// accepted Gap. It also says how the Brake stands, and which replica holds the Claim to publish.
//
// Every replica and command reads both topics in full into a View, so all agree, and nothing here is
// lost with Redis.
package journal
