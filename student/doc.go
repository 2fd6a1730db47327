// Package student turns one student's records into person-period rows: which terms count, how each
// ended, and what was known when it began. It does no I/O. Files and the stream both come through it,
// so training and serving cannot drift apart.
//
// A [Feed] is one kind of input. Each is declared whole in a file of its own, such as feed_grades.go,
// and listed in feed.go. A [RecordReader] turns a feed's [Record] into facts. A [Fact] is one version of
// one thing known about a student, and a [History] is all of one student's. It finds their periods, the
// terms in which they could leave, and builds for each a [Row] of covariates as of a [Moment]. A [Table]
// is a college's rows, and a [Settlement] says whose outcomes are known. [Rules] is the part of the
// configuration that all this depends on.
package student
