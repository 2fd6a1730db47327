package main

import (
	"encoding/json"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"termrisk/app"
	"termrisk/internal/output"
	"termrisk/live/query"
)

func statusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status --config FILE",
		Short: "Show where the deployment stands",
		Long: `Shows the open term, the lag (records whose effects are not published yet), the model, how many students
are flagged and how many records were rejected, and any held run or gap. It reads Kafka and Redis, so it
works while the service is down.`,
		Example: "  termrisk status --config termrisk.yaml --json",
		Args:    cobra.NoArgs,
	}
	asJSON := cmd.Flags().Bool("json", false, "print one JSON object")
	return onDeployment(cmd, func(d *app.Deployment, _ []string) error {
		status, err := d.Reader.Status(cmd.Context())
		if err != nil {
			return err
		}
		if *asJSON {
			return json.NewEncoder(cmd.OutOrStdout()).Encode(status)
		}
		return printStatus(cmd.OutOrStdout(), status)
	})
}

func printStatus(w io.Writer, s *query.Status) error {
	var term string
	var held []string
	if s.OpenTerm != nil {
		term = *s.OpenTerm
	}
	for _, run := range s.Held {
		held = append(held, run.Term+": "+run.Detail)
	}
	if s.Paused != "" {
		held = append(held, s.Paused)
	}
	out := output.NewTable(w, "open_term", "lag", "model", "flagged", "rejected", "next_model", "held", "gaps")
	out.Text(term).Int(int(s.Lag)).Text(s.Model).Int(int(s.Flagged)).Int(int(s.Rejected)).
		Text(s.NextModel).Text(strings.Join(held, "; ")).Text(strings.Join(s.Gaps, "; ")).End()
	return out.Close()
}
