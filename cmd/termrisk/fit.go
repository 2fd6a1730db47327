package main

import (
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"termrisk/internal/output"
	"termrisk/scoring"
)

func fitCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fit --data DIR --out FILE",
		Short: "Fit a hazard model and write it to a file",
		Long: `Fits on every row whose outcome is known, prints the coefficients with standard errors, odds ratios
and a plain sentence each, and writes the model file that score, predict and serve take.

` + kindsHelp(),
		Example: "  termrisk fit --data college --out model.json\n  termrisk fit --data college --out model.json --through 2023-FA --kind boosted",
		GroupID: groupAnalyse,
		Args:    cobra.NoArgs,
	}
	data := addDataFlags(cmd)
	path := requiredFlag(cmd, "out", "the model `FILE` to write")
	throughID := cmd.Flags().String("through", "", "fit on rows up to and with this `TERM` only")
	var options scoring.FitOptions
	cmd.Flags().StringVar(&options.Kind, "kind", scoring.DefaultKind, "the `KIND` of model, from the list above")
	cmd.Flags().Uint64Var(&options.Seed, "seed", 0, "the same `SEED` gives the same model, on any number of cores")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if _, err := scoring.FindKind(options.Kind); err != nil {
			return err
		}
		folder, err := data.open(cmd)
		if err != nil {
			return err
		}
		through := math.MaxInt
		if *throughID != "" {
			if through, err = folder.Config.Rules.Calendar.FindRequired(*throughID); err != nil {
				return fmt.Errorf("--through: %w", err)
			}
		}
		table, err := loadTable(cmd, folder)
		if err != nil {
			return err
		}
		model, err := fitModel(cmd, folder.Config, table, through, options)
		if err != nil {
			return err
		}
		if err := saveModel(*path, model); err != nil {
			return err
		}
		return printFit(cmd, model)
	}
	return cmd
}

// kindsHelp lists the kinds of model, for a command's help.
func kindsHelp() string {
	help := "Kinds, simplest first:"
	for _, kind := range scoring.Kinds {
		help += fmt.Sprintf("\n  %-16s %s", kind.Name, kind.About)
		if kind.Yardstick {
			help += " (a yardstick; never served)"
		}
	}
	return help
}

func saveModel(path string, model *scoring.Model) error {
	looksLikeData := slices.Contains([]string{".csv", ".tsv", ".xlsx", ".yaml"}, strings.ToLower(filepath.Ext(path)))
	if _, err := os.Stat(path); err == nil && looksLikeData {
		return fmt.Errorf("--out: %s looks like data, not a model, so it was left alone", path)
	}
	text, err := model.Marshal()
	if err != nil {
		return err
	}
	return output.WriteFile(path, model.HoldsRows(), func(w io.Writer) error {
		_, err := w.Write(text)
		return err
	})
}

func printFit(cmd *cobra.Command, model *scoring.Model) error {
	t := model.Training
	cmd.PrintErrf("Fitted %s on %d rows from %s to %s, with %d departures.\n", model.ID, t.Rows, t.From, t.Through, t.Departures)
	for _, note := range model.Notes() {
		cmd.PrintErrln(output.Printable(note))
	}
	effects := model.Effects()
	if len(effects) == 0 {
		cmd.PrintErrln("This kind has no coefficients. To see how well it predicts, run termrisk compare.")
		return nil
	}
	ratio := "odds_ratio"
	if effects[0].Proportional {
		ratio = "hazard_ratio"
	}
	out := output.NewTable(cmd.OutOrStdout(), "name", "coefficient", "std_error", ratio, "meaning")
	for _, e := range effects {
		out.Text(e.Name).Number(e.Estimate).Number(e.StdError).Number(math.Exp(e.Estimate)).Text(e.Sentence).End()
	}
	return out.Close()
}
