package main

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"termrisk/config"
	"termrisk/evaluation"
	"termrisk/internal/output"
	"termrisk/report"
	"termrisk/scoring"
	"termrisk/student"
)

func compareCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare --data DIR",
		Short: "Try every kind of model, and recommend one",
		Long: `Fits each kind on the earlier terms and judges it on the later ones, with 95% intervals. It recommends
the simplest kind that the best does not clearly beat.

` + kindsHelp(),
		Example: `  termrisk compare --data college
  termrisk compare --data college --kinds logistic,boosted,auto --by group
  termrisk compare --data college --kinds cox,linear-time,svr-time --entry-only`,
		GroupID: groupResearch,
		Args:    cobra.NoArgs,
	}
	var options evaluation.CompareOptions
	data := addDataFlags(cmd)
	flags := cmd.Flags()
	kinds := flags.StringSlice("kinds", []string{scoring.AllKinds}, "the `KINDS` to compare, with commas between")
	flags.StringVar(&options.Through, "through", "", "fit up to and with this `TERM` (default: keep about 30% of departures to test on)")
	flags.StringVar(&options.By, "by", "", "also rank the kinds within each level of this `FIELD`: group, cohort or an attribute")
	flags.BoolVar(&options.EntryOnly, "entry-only", false, "use only what is known at admission, and test on those admitted later")
	flags.Uint64Var(&options.Seed, "seed", 0, "the random seed `S` of fits and resamples")
	show := views[*evaluation.Comparison]{{"leaderboard", printLeaderboard}, {"metrics", printStandings}}.addFlagsWithSummary(cmd, report.ComparisonSummary)
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if options.Kinds, err = scoring.FindKinds(*kinds); err != nil {
			return fmt.Errorf("--kinds: %w", err)
		}
		folder, err := data.open(cmd)
		if err != nil {
			return err
		}
		table, err := loadTable(cmd, folder)
		if err != nil {
			return err
		}
		options.Policy = folder.Config.Policy
		c, err := compareKinds(cmd, table, options)
		if err != nil {
			return err
		}
		all := &c.Boards[0]
		scope := fmt.Sprintf("Fitted through %s, and tested on %d later rows with %d departures. Flags go to %s.", c.Through, all.Rows, all.Departures, c.Policy)
		notes := append([]string{scope}, c.Notes...)
		if !readsSummary(cmd) {
			notes = append(notes, all.Advice())
		}
		return show(c, notes...)
	}
	return cmd
}

func compareKinds(cmd *cobra.Command, table *student.Table, options evaluation.CompareOptions) (*evaluation.Comparison, error) {
	progress := output.Progress(cmd.ErrOrStderr(), "comparing kinds")
	defer progress(1, 1)
	options.Progress = func(done int, _ string) { progress(int64(done), int64(len(options.Kinds))) }
	return evaluation.Compare(cmd.Context(), table, options)
}

// levelled starts a table whose first column is the level, if there is more than one board. The
// function that it returns starts a row.
func levelled(w io.Writer, c *evaluation.Comparison, header ...string) (*output.Table, func(evaluation.Board) *output.Table) {
	if len(c.Boards) == 1 {
		out := output.NewTable(w, header...)
		return out, func(evaluation.Board) *output.Table { return out }
	}
	out := output.NewTable(w, append([]string{"level"}, header...)...)
	return out, func(board evaluation.Board) *output.Table { return out.Text(cmp.Or(board.Level, "(all)")) }
}

func printLeaderboard(w io.Writer, c *evaluation.Comparison) error {
	shown := []string{"auc_gap", "catch_rate", "f1", "c_index", "term_mae"}
	out, start := levelled(w, c, slices.Concat([]string{"kind", "auc", "low", "high"}, shown, []string{"fit_seconds", "verdict"})...)
	for _, board := range c.Boards {
		for _, s := range board.Standings {
			estimateCells(start(board).Text(s.Kind), s.Metrics["auc"])
			for _, metric := range shown {
				if estimate, ok := s.Metrics[metric]; ok {
					out.Number(estimate.Value)
				} else {
					out.Number(math.NaN())
				}
			}
			out.Number(s.FitSeconds).Text(board.Verdict(&s)).End()
		}
	}
	return out.Close()
}

func printStandings(w io.Writer, c *evaluation.Comparison) error {
	out, start := levelled(w, c, "metric", "kind", "value", "low", "high")
	for _, board := range c.Boards {
		for _, metric := range evaluation.Metrics {
			for _, s := range board.Standings {
				if estimate, ok := s.Metrics[metric]; ok {
					estimateCells(start(board).Text(metric).Text(s.Kind), estimate).End()
				}
			}
		}
	}
	return out.Close()
}

// comparisonSection puts a leaderboard in the report: by default of one quick kind from each family.
// It declares its flag, and returns what makes the section, which is nil if none was asked for.
func comparisonSection(cmd *cobra.Command) func(*config.Config, *student.Table) (*report.Section, error) {
	const flag, none = "compare", "none"
	names := cmd.Flags().StringSlice(flag, []string{"logistic", "cox", "boosted", "forest", "mlp"}, "the `KINDS` to compare in the report, or all, or none")
	return func(cfg *config.Config, table *student.Table) (*report.Section, error) {
		if slices.Equal(*names, []string{none}) {
			return nil, nil
		}
		kinds, err := scoring.FindKinds(*names)
		if err != nil {
			return nil, fmt.Errorf("--%s: %w", flag, err)
		}
		options := evaluation.CompareOptions{Kinds: kinds, Policy: cfg.Policy}
		options.Through, _ = cmd.Flags().GetString("through")
		options.Seed, _ = cmd.Flags().GetUint64("seed")
		c, err := compareKinds(cmd, table, options)
		switch {
		case err == nil:
			return report.ComparisonSection(c), nil
		case cmd.Flags().Changed(flag) || cmd.Context().Err() != nil:
			return nil, err
		}
		cmd.PrintErrf("The report has no comparison of kinds: %v.\n", err)
		return nil, nil
	}
}
