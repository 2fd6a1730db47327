package main

import (
	"github.com/spf13/cobra"

	"termrisk/report"
)

func reportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report --data DIR --out FILE",
		Short: "Write the evidence as one page that a dean can read",
		Long: `Writes one HTML page, which works offline and prints: when students leave, how many advisors could reach,
whether the scores hold up, what goes with leaving, fairness, a forecast and a model card. It names no
student, and hides groups of under 10.`,
		Example: "  termrisk report --data college --out report.html\n  termrisk report --data college --out report.html --capacity 300 --title \"Retention, 2025\"",
		GroupID: groupAnalyse,
		Args:    cobra.NoArgs,
	}
	flags := addHeldOutFlags(cmd)
	path := requiredFlag(cmd, "out", "the HTML `FILE` to write")
	flags.addCapacityFlag(cmd)
	title := cmd.Flags().String("title", "", "the page's heading, as `TEXT` (default \"Student retention\")")
	makeComparison := comparisonSection(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		cfg, table, err := flags.load(cmd, true)
		if err != nil {
			return err
		}
		options := report.Options{Options: flags.options, Title: *title}
		comparison, err := makeComparison(cfg, table)
		if err != nil {
			return err
		}
		if comparison != nil {
			options.Sections = append(options.Sections, *comparison)
		}
		if err := report.WriteFile(cmd.Context(), *path, table, options); err != nil {
			return err
		}
		cmd.PrintErrf("Wrote %s.\n", *path)
		return nil
	}
	return cmd
}
