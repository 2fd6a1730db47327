package main

import (
	"github.com/spf13/cobra"

	"termrisk/app"
	"termrisk/internal/output"
)

func mergeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "merge OLD NEW --config FILE",
		Short: "Make two ids one student, for good",
		Long: `Gives NEW the stored facts of both ids, and whatever is sent under OLD from now on. OLD's flag is
cleared and its score removed. If either id is erased, both are. A merge cannot be undone, so check both
with termrisk student first.`,
		Example: "  termrisk merge S009876 S001234 --config termrisk.yaml",
		Args:    cobra.ExactArgs(2),
	}
	return onDeployment(cmd, func(d *app.Deployment, args []string) error {
		stop := sayIfSlow(cmd, "The merge is recorded. Waiting for the service to carry it out.")
		merged, err := d.Admin.Merge(cmd.Context(), args[0], args[1])
		stop()
		switch {
		case err != nil:
			return err
		case merged.WasOne:
			cmd.PrintErrln("Nothing changed: these ids are one student already.")
		case merged.IsErased:
			cmd.PrintErrln("Merged. One of the ids was erased, so the student is now erased under both.")
		default:
			cmd.PrintErrf("Merged. The student is now %s.\n", output.Printable(d.Reader.CanonicalID(args[1])))
			for _, id := range merged.Unknown {
				cmd.PrintErrf("Nothing was stored under %s yet.\n", output.Printable(id))
			}
		}
		return warnIfPaused(cmd, d)
	})
}
