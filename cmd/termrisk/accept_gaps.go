package main

import (
	"github.com/spf13/cobra"

	"termrisk/app"
	"termrisk/internal/output"
)

func acceptGapsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "accept-gaps --config FILE",
		Short: "Let scoring go on without records that Kafka has lost",
		Long: `Scoring stops when Kafka no longer has records that the state lacks; status names them. This accepts
exactly those gaps, and prints them. Send the missing data again first if you can: students are scored
on what is there.`,
		Example: "  termrisk accept-gaps --config termrisk.yaml",
		Args:    cobra.NoArgs,
	}
	return onDeployment(cmd, func(d *app.Deployment, _ []string) error {
		gaps, err := d.Admin.AcceptGaps(cmd.Context())
		if err != nil {
			return err
		}
		if len(gaps) == 0 {
			cmd.PrintErrln("There are no gaps.")
		}
		out := output.NewTable(cmd.OutOrStdout(), "accepted")
		for _, gap := range gaps {
			out.Text(gap.String()).End()
		}
		return out.Close()
	})
}
