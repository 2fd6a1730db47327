package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"termrisk/evaluation"
	"termrisk/internal/output"
	"termrisk/report"
	"termrisk/scoring"
)

func evaluateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "evaluate --data DIR",
		Short: "Backtest a model beside simple yardsticks",
		Long: `Replays past terms, each predicted from outcomes that had settled by its start, and measures ranking,
catch rate, calibration, survival curves and fairness, with 95% intervals. Beside the model stand a
random order, lowest GPA first, two snapshot classifiers and, on a simulated college, the truth.`,
		Example: `  termrisk evaluate --data college
  termrisk evaluate --data college --capacity 300 --show fairness
  termrisk evaluate --data college --folds 5 --json > evaluation.json`,
		GroupID: groupAnalyse,
		Args:    cobra.NoArgs,
	}
	var horizon, replicates int
	flags := addHeldOutFlags(cmd)
	flags.addCapacityFlag(cmd)
	boundedFlag(cmd, &horizon, "horizon", evaluation.Horizon, 1, scoring.MaxHorizon, "judge survival curves over `N` terms")
	boundedFlag(cmd, &replicates, "bootstrap", evaluation.Replicates, 0, 10_000, "`N` resamples for the intervals; 0 for none")
	show := views[*evaluation.Result]{
		{"metrics", printMetrics}, {"terms", printAUCs("term")}, {"indexes", printAUCs("term_index")},
		{"calibration", printCalibration}, {"survival", printSurvival}, {"fairness", printFairness},
	}.addFlagsWithSummary(cmd, report.EvaluationSummary)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		_, table, err := flags.load(cmd, true)
		if err != nil {
			return err
		}
		heldOut, err := evaluation.HoldOut(cmd.Context(), table, flags.options)
		if err != nil {
			return err
		}
		r, err := heldOut.Evaluate(cmd.Context(), horizon, replicates)
		if err != nil {
			return err
		}
		scope := fmt.Sprintf("%d rows of %d students from %s to %s, with %d departures. Flags go to %s.", r.Rows, r.Students, r.From, r.Through, r.Departures, r.Policy)
		return show(r, append([]string{"Tested by " + r.Design + ".", scope}, r.Notes...)...)
	}
	return cmd
}

func printMetrics(w io.Writer, r *evaluation.Result) error {
	out := output.NewTable(w, "metric", "model", "value", "low", "high")
	for _, metric := range evaluation.Metrics {
		for _, card := range r.Scorecards {
			if estimate, ok := card.Metrics[metric]; ok {
				estimateCells(out.Text(metric).Text(card.Name), estimate).End()
			}
		}
	}
	return out.Close()
}

// printAUCs prints each model's AUC by "term" or by "term_index".
func printAUCs(by string) func(io.Writer, *evaluation.Result) error {
	return func(w io.Writer, r *evaluation.Result) error {
		out := output.NewTable(w, by, "model", "rows", "departures", "auc", "low", "high", "observed_over_expected")
		for _, card := range r.Scorecards {
			terms := card.ByIndex
			if by == "term" {
				terms = card.ByTerm
			}
			for _, term := range terms {
				if term.Term != "" {
					out.Text(term.Term)
				} else {
					out.Index(term.Index)
				}
				estimateCells(out.Text(card.Name).Int(term.Rows).Int(term.Departures), term.AUC).Number(term.ObservedOverExpected.Value).End()
			}
		}
		return out.Close()
	}
}

func printCalibration(w io.Writer, r *evaluation.Result) error {
	out := output.NewTable(w, "rows", "predicted", "observed", "low", "high")
	for _, bin := range r.Calibration {
		estimateCells(out.Int(bin.Rows).Number(bin.Predicted), bin.Observed).End()
	}
	return out.Close()
}

func printSurvival(w io.Writer, r *evaluation.Result) error {
	out := output.NewTable(w, "terms", "kaplan_meier", "predicted", "brier")
	for _, point := range r.Survival {
		out.Int(point.Terms).Number(point.KaplanMeier).Number(point.Predicted).Number(point.Brier).End()
	}
	return out.Close()
}

func printFairness(w io.Writer, r *evaluation.Result) error {
	out := output.NewTable(w, "field", "level", "students", "departures", "flag_rate", "catch_rate",
		"false_negative_rate", "false_negative_gap", "gap_low", "gap_high", "observed_over_expected", "f1", "flag_gap", "flag_gap_low", "flag_gap_high")
	for _, audit := range r.Fairness {
		for _, l := range audit.Levels {
			out.Text(audit.Field).Text(l.Level).Int(l.Students)
			if l.Departures != nil {
				out.Int(*l.Departures)
			} else {
				out.Text("")
			}
			out.Number(l.FlagRate.Value).Number(l.CatchRate.Value).Number(l.FalseNegativeRate.Value)
			estimateCells(out, l.FalseNegativeGap)
			out.Number(l.ObservedOverExpected.Value).Number(l.F1.Value)
			estimateCells(out, l.FlagGap).End()
		}
	}
	return out.Close()
}
