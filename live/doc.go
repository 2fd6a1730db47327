// Package live is what commands and the console do with a running deployment, beside the service:
//
//	query     only reads the state: status, flags, students, tables, previews and scorecards
//	export    writes the state as a data folder
//	inspect   only reads Kafka: samples of the input topics, and rejected records
//	admin     acts: publishes records, opens terms, pushes models, erases students and accepts gaps
//
// None of them takes the scorer's place, so any number can work at once.
package live
