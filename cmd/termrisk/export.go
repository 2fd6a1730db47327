package main

import (
	"os"

	"github.com/spf13/cobra"

	"termrisk/app"
	"termrisk/internal/output"
	"termrisk/student"
)

func exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export --config FILE --out DIR",
		Short: "Write the live state as a data folder",
		Long: `Writes every stored fact as CSV, with the configuration's rules and the open term's model. Publishing the
folder into an empty deployment gives the same scores. It holds no connection setting or secret, and
only its owner can read it.`,
		Example: "  termrisk export --config termrisk.yaml --out backup",
		Args:    cobra.NoArgs,
	}
	dir := requiredFlag(cmd, "out", "the new folder `DIR`")
	return onDeployment(cmd, func(d *app.Deployment, _ []string) error {
		configuration, err := os.ReadFile(cmd.Flag("config").Value.String())
		if err != nil {
			return err
		}
		stop := sayIfSlow(cmd, "Reading the live state, once the service has taken in earlier input.")
		exported, err := d.Exporter.Export(cmd.Context(), *dir, configuration)
		stop()
		if err != nil {
			return err
		}
		if exported.LeftOut > 0 {
			cmd.PrintErrf("Left out %d facts of terms or attributes that the configuration no longer declares, of ids such as NULL, or of debts due on a placeholder date.\n", exported.LeftOut)
		}
		out := output.NewTable(cmd.OutOrStdout(), "feed", "rows")
		for feed := range student.FeedCount {
			if exported.Rows[feed] > 0 || !feed.IsOptional() {
				out.Text(feed.String()).Int(exported.Rows[feed]).End()
			}
		}
		return out.Close()
	})
}
