// Package scoring goes from rows to flags: fitting, model files, ranking, holds and reasons. It does
// no I/O, so commands on files and the service reach the same answers by the same code.
//
// [Fit] learns a [Model] of one [Kind] from rows, whose covariates and attributes are its [Input]s. At
// a moment, the model scores a [Roster], and [Model.Plan] makes of that a [Plan]: the [Holds] that keep
// a run from going ahead, and the [Thresholds] that a [Policy] gives on that roster. The thresholds
// give each score a [Verdict], [NextFlag] turns a verdict into a flag's [Transition], and a [Scorer]
// gives the [Reason]s.
package scoring
