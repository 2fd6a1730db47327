// Package student turns one student's facts into person-period rows: which terms count, how each
// ended, and what was known when it began. It does no I/O. Files and the stream both come through
// [History], so training and serving cannot drift apart.
package student
