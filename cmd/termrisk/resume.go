package main

import (
	"github.com/spf13/cobra"

	"termrisk/app"
)

func resumeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "resume --config FILE",
		Short: "Let out the flag changes that wait behind the brake",
		Long: `When many flags would change between runs, the brake keeps them from subscribers, and status says so.
Run this if the data is right. If a load was wrong, repair it or run termrisk discard instead.`,
		Example: "  termrisk resume --config termrisk.yaml",
		Args:    cobra.NoArgs,
	}
	return onDeployment(cmd, func(d *app.Deployment, _ []string) error {
		stop := sayIfSlow(cmd, "Waiting for the service to publish the changes.")
		wasOn, err := d.Admin.Resume(cmd.Context())
		stop()
		switch {
		case err != nil:
			return err
		case wasOn:
			cmd.PrintErrln("Resumed: the changes are out.")
		default:
			cmd.PrintErrln("Nothing changed: the brake is not on.")
		}
		return warnIfPaused(cmd, d)
	})
}

// warnIfPaused says so if the effects of a command may not have reached subscribers.
func warnIfPaused(cmd *cobra.Command, d *app.Deployment) error {
	status, err := d.Reader.Status(cmd.Context())
	if err == nil && status.Paused != "" {
		cmd.PrintErrf("Flags are not changing now: %s.\n", status.Paused)
	}
	return err
}
