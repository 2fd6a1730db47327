package main

import (
	"time"

	"github.com/spf13/cobra"

	"termrisk/internal/output"
	"termrisk/live/admin"
	"termrisk/student"
)

func publishCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "publish --data DIR",
		Short: "Send a data folder to the input topics",
		Long: `Checks every record of the folder and, if all are good, sends them to the input topics, keyed by
student. Sending the same folder again changes nothing: its undated rows keep the time of their first
sending, so they never beat a record that has come since. Aliases, and an export's merges and erasures, are sent too.`,
		Example: "  termrisk publish --data college",
		GroupID: groupService,
		Args:    cobra.NoArgs,
	}
	data := addDataFlags(cmd)
	asNew := cmd.Flags().Bool("as-new", false, "let undated rows count from now, even if these files were sent before or a death is on record")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		folder, err := data.open(cmd)
		if err != nil {
			return err
		}
		if err := folder.Check(cmd.Context()); err != nil {
			return err
		}
		folder.Progress = output.Progress(cmd.ErrOrStderr(), "publishing")
		published, err := admin.PublishFolder(cmd.Context(), folder, *asNew)
		if err != nil {
			return err
		}
		explainPublished(cmd, published)
		out := output.NewTable(cmd.OutOrStdout(), "topic", "records")
		for feed, topic := range folder.Config.Topics.Feeds() {
			if published.Records[feed] > 0 || !student.Feed(feed).IsOptional() {
				out.Text(topic).Int(published.Records[feed]).End()
			}
		}
		return out.Close()
	}
	return cmd
}

func explainPublished(cmd *cobra.Command, published *admin.Published) {
	for feed := range student.FeedCount {
		if first := published.FirstSent[feed]; !first.IsZero() {
			cmd.PrintErrf("The same %s records were sent at %s, so their undated rows count from then; --as-new overrides that.\n",
				feed, first.Format(time.RFC3339))
		}
	}
	if published.OfTheDead > 0 {
		cmd.PrintErrf("%d undated enrolment rows are about students on record as deceased, who stay so; --as-new overrides that.\n", published.OfTheDead)
	}
	if published.Merged+published.Erased > 0 {
		cmd.PrintErrf("From the folder, %d merged and %d erased ids now hold here too, for good.\n", published.Merged, published.Erased)
	}
}
