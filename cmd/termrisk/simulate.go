package main

import (
	"github.com/spf13/cobra"

	"termrisk/simulate"
)

func simulateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "simulate --students N --seed S --out DIR",
		Short: "Write the data folder of an invented college",
		Long: `Writes termrisk.yaml, the four feeds, and truth.csv with the true hazard of every row. Yearly intakes
study for eight terms; about 30% depart, and some take leave or come back. A seed always gives the
same files. A folder that already holds data is refused.`,
		Example: "  termrisk simulate --students 20000 --seed 1 --out college",
		GroupID: groupStart,
		Args:    cobra.NoArgs,
	}
	var options simulate.Options
	dir := requiredFlag(cmd, "out", "the folder `DIR` to write")
	flags := cmd.Flags()
	flags.IntVar(&options.Students, "students", 20_000, "`N` students, over all intakes")
	flags.Uint64Var(&options.Seed, "seed", 1, "the random seed `S`")
	flags.IntVar(&options.Intakes, "intakes", 8, "`N` yearly intakes")
	flags.IntVar(&options.Meetings, "meetings", 5, "`N` meetings of each course in a term")
	flags.BoolVar(&options.Totals, "totals", false, "record attendance as one total a term, for a smaller folder")
	flags.BoolVar(&options.NoShock, "no-shock", false, "leave out the part of the hazard that no record shows")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := simulate.Write(cmd.Context(), *dir, options); err != nil {
			return err
		}
		cmd.PrintErrf("Wrote %d simulated students to %s. Try: termrisk report --data %[2]s --out report.html\n", options.Students, *dir)
		return nil
	}
	return cmd
}
