package main

import (
	"github.com/spf13/cobra"

	"termrisk/internal/output"
	"termrisk/live/admin"
)

func publishCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "publish --data DIR",
		Short: "Send a data folder to the input topics",
		Long: `Checks every record of the folder and, if all are good, sends them to the input topics, keyed by
student. Sending the same folder again changes nothing.`,
		Example: "  termrisk publish --data college",
		GroupID: groupService,
		Args:    cobra.NoArgs,
	}
	data := addDataFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		folder, err := data.open(cmd)
		if err != nil {
			return err
		}
		if err := folder.Check(cmd.Context()); err != nil {
			return err
		}
		folder.Progress = output.Progress(cmd.ErrOrStderr(), "publishing")
		counts, err := admin.Publish(cmd.Context(), folder.Config, folder.Messages)
		if err != nil {
			return err
		}
		out := output.NewTable(cmd.OutOrStdout(), "topic", "records")
		for feed, topic := range folder.Config.Topics.Feeds() {
			out.Text(topic).Int(counts[feed]).End()
		}
		return out.Close()
	}
	return cmd
}
