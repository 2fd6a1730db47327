// Package evaluation says how good a model is and what it would do for a college: life tables,
// backtests, metrics with intervals, invitation plans, fairness and forecasts. It does no I/O, asks
// nothing of a model but hazards, and takes time n log n in the number of rows.
//
// A [Fold] parts rows to fit on from rows to predict. The predicted rows form a [Sample], which turns
// scores into a [Statistic], and [Sample.Bootstrap] turns statistics into estimates with intervals:
//
//	fold, err := evaluation.Forward(table, evaluation.DefaultThrough(table))
//	model, err := scoring.Fit(ctx, table.Rules, fold.Train, options)
//	sample := evaluation.NewSample(table.Rules, fold.Test)
//	auc, err := sample.Bootstrap(ctx, evaluation.Replicates, seed, sample.AUC(model.Hazards(sample.Rows)))
package evaluation
