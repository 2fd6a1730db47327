package main

import (
	"github.com/spf13/cobra"

	"termrisk/app"
	"termrisk/internal/output"
)

func eraseCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "erase ID --config FILE",
		Short: "Erase a student, or lift their erasure",
		Long: `Deletes a student's facts and scores from Redis, clears their flag, and ignores whatever is sent or
replayed about them, under any id that they have or are given later.
Kafka cannot delete single records, so it then lists what each topic still holds.

--lift lets records that are sent from then on in again. It brings nothing back.`,
		Example: "  termrisk erase S001234 --config termrisk.yaml\n  termrisk erase S001234 --config termrisk.yaml --lift",
		Args:    cobra.ExactArgs(1),
	}
	lift := cmd.Flags().Bool("lift", false, "lift the erasure")
	return onDeployment(cmd, func(d *app.Deployment, args []string) error {
		message, err := eraseOrLift(cmd, d, args[0], *lift)
		if err != nil {
			return err
		}
		cmd.PrintErrln(message, "Kafka may still hold:")
		out := output.NewTable(cmd.OutOrStdout(), "topic", "holds", "kept")
		for _, remnant := range d.Admin.Remnants(cmd.Context(), args[0]) {
			out.Text(remnant.Topic).Text(remnant.Holds).Text(remnant.Kept).End()
		}
		return out.Close()
	})
}

func eraseOrLift(cmd *cobra.Command, d *app.Deployment, id string, lift bool) (message string, err error) {
	if lift {
		return "Lifted: records sent from now on are taken in. Earlier ones stay ignored, so send again what should count.", d.Admin.LiftErasure(cmd.Context(), id)
	}
	defer sayIfSlow(cmd, "The erasure is recorded. Waiting for the service to carry it out.")()
	wasKnown, err := d.Admin.Erase(cmd.Context(), id)
	if !wasKnown {
		return "Nothing was stored under this id; check its spelling. Records about it are ignored from now on.", err
	}
	return "Erased from Redis.", err
}
