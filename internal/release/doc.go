// Package release has only tests. They prove that the present code reads what an earlier release stored.
//
// testdata/v1 was written by the binary of commit 29c42d1. It has a snapshot of a small deployment, which
// is every Redis key and every topic, a model file of each kind, and the answers that that binary gave
// about them. The tests put the same questions to the present binary, as a process on embedded servers.
//
// The data is never made again to get a test to pass: a difference means that a college could not
// upgrade. recipe_test.go shows how it was made, and makes it anew, with other ids and times, from git:
//
//	go test ./internal/release -record
//
// Hazards are compared exactly, and were recorded on amd64. Other processors may round differently, so
// the tests do not run on them.
package release
