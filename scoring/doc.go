// Package scoring goes from rows to flags: fitting, model files, ranking, holds and reasons. It does
// no I/O, so commands on files and the service reach the same answers by the same code.
package scoring
