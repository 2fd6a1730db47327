package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"termrisk/internal/output"
	"termrisk/simulate"
	"termrisk/simulate/paper"
)

func reproduceCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "reproduce",
		Short: "Repeat the hazard paper's experiments on simulated colleges",
		Long: `Repeats the experiments of "Time to departure: discrete-time hazard models for student attrition", and prints
our mean, lowest and highest figure over the seeds beside the paper's (the middle, where it gives a range).
It fails if a finding does not hold.`,
		Example: "  termrisk reproduce",
		GroupID: groupResearch,
		Args:    cobra.NoArgs,
	}
	var students, seeds int
	boundedFlag(cmd, &students, "students", 20_000, 1000, simulate.MaxStudents, "`N` students in each college")
	boundedFlag(cmd, &seeds, "seeds", 5, 1, 100, "`N` colleges")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		findings, err := paper.Reproduce(cmd.Context(), students, seeds, output.Progress(cmd.ErrOrStderr(), "simulating and testing"))
		if err != nil {
			return err
		}
		cmd.PrintErrln("The paper's generator is not available. This one was tuned to its description, so the figures can agree in kind and rough size only.")
		out := output.NewTable(cmd.OutOrStdout(), "finding", "paper", "ours", "lowest", "highest", "claim", "holds")
		failed := 0
		for _, f := range findings {
			out.Text(f.Name).Number(f.Paper).Number(f.Mean).Number(f.Lowest).Number(f.Highest).Text(f.Claim)
			if f.Claim == "" {
				out.Text("").End()
				continue
			}
			out.Bool(f.Holds).End()
			if !f.Holds {
				failed++
			}
		}
		if err := out.Close(); err != nil || failed == 0 {
			return err
		}
		return fmt.Errorf("%d of the paper's findings did not hold", failed)
	}
	return cmd
}
