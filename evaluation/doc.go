// Package evaluation says how good a model is and what it would do for a college: life tables,
// backtests, metrics with intervals, invitation plans, fairness and forecasts. It does no I/O, asks
// nothing of a model but hazards, and takes time n log n in the number of rows.
//
// [HoldOut] fits and predicts a table, and gives a [HeldOut], from which come a [Result] with its
// [Scorecard]s and a [Plan] of invitations. A yardstick is a simple rule that a model is set beside. A
// place is a row's position in the whole sample, and so in every list of scores and flags.
//
// Underneath, a [Fold] parts rows to fit on from rows to predict. The predicted rows form a [Sample],
// which turns scores into a [Statistic], and [Sample.Bootstrap] turns statistics into an [Estimate]
// each, with its interval:
//
//	fold, err := evaluation.Forward(table, evaluation.DefaultThrough(table))
//	model, err := scoring.Fit(ctx, table.Rules, fold.Train, options)
//	sample := evaluation.NewSample(table.Rules, fold.Test)
//	auc, err := sample.Bootstrap(ctx, evaluation.Replicates, seed, sample.AUC(model.Hazards(sample.Rows)))
package evaluation
