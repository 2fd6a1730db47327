// Package outbox knows what subscribers have been told, and is the only way to tell them more.
//
// Restore reads the output topics into a Publisher, which lasts as long as one leadership of the
// scorer. It holds a Student for everyone who has a flag or a score. A Sender adds changes and scores,
// and puts each batch of changes into the outbox in Redis before Kafka hears of it, so that whoever
// sends it sends the same bytes. Progress tells status and the next scorer how far publishing has come.
//
// A Publisher is updated ahead of Kafka, so after any failure it must be dropped and restored afresh.
package outbox
