package main

import (
	"errors"
	"io"
	"math"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"termrisk/app"
	"termrisk/events"
	"termrisk/internal/output"
	"termrisk/live/query"
	"termrisk/student"
)

func previewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "preview TERM --config FILE",
		Short: "Try out a term boundary on live state, telling nobody",
		Long: `Shows what open-term would do now: how many would be raised and cleared and who, which feeds are short,
and whether the run would be held. It publishes and stores nothing.

In mid-term, preview the next term with --assume-enrolled for an early look at this term's grades and attendance.
Arrears are then as they stand today.`,
		Example: `  termrisk preview 2025-FA --config termrisk.yaml
  termrisk preview 2025-FA --config termrisk.yaml --assume-enrolled --show changes
  termrisk preview 2025-FA --config termrisk.yaml --candidate new.json --show disagreements`,
		Args: cobra.ExactArgs(1),
	}
	var options query.PreviewOptions
	candidate := cmd.Flags().String("candidate", "", "also try this `MODEL`: a file, or an id from model list")
	cmd.Flags().BoolVar(&options.AssumeEnrolled, "assume-enrolled", false, "count last term's students as enrolled, unless they have a status in TERM")
	show := views[*query.Preview]{
		{"run", printDryRun}, {"changes", printDryRunChanges}, {"feeds", printCoverage}, {"disagreements", printDisagreements},
	}.addFlags(cmd)
	return onDeployment(cmd, func(d *app.Deployment, args []string) error {
		term, err := d.Config.Rules.Calendar.FindRequired(args[0])
		if err != nil {
			return err
		}
		options.Moment = student.BoundaryOf(term)
		if *candidate != "" {
			if options.Candidate, err = findModel(cmd, d, *candidate); err != nil {
				return err
			}
		}
		options.Now = time.Now()
		stop := sayIfSlow(cmd, "Waiting for the service to apply earlier input; termrisk status shows its lag.")
		preview, err := d.Reader.Preview(cmd.Context(), options)
		stop()
		if err != nil {
			return err
		}
		switch {
		case options.AssumeEnrolled:
			cmd.PrintErrf("%d students who have not registered are counted as enrolled, so this is not what a run would do now.\n", preview.Assumed)
		case preview.RosterIsThin:
			cmd.PrintErrln("Registration seems unfinished. For an early look at everyone who may continue, add --assume-enrolled.")
		}
		if preview.Run.Status == events.Held { // which only one of the tables shows
			cmd.PrintErrf("Warning: %s, so the service would hold this run.\n", preview.Run.Detail)
		}
		if preview.AlreadyOpen {
			cmd.PrintErrf("%s is open already, so this is what open-term --force would do.\n", preview.Run.Term)
		}
		return show(preview)
	})
}

func printDryRun(w io.Writer, p *query.Preview) error {
	if p.Candidate == nil {
		return printRun(w, &p.Run.Run)
	}
	return printRun(w, &p.Run.Run, &p.Candidate.Run)
}

func printDryRunChanges(w io.Writer, p *query.Preview) error {
	out := output.NewTable(w, "student_id", "change", "group", "hazard", "previous_hazard", "reasons")
	for _, c := range p.Run.Changes {
		out.Text(c.Student).Text(c.Change).Text(c.Group).Number(orNaN(c.Hazard)).Number(orNaN(c.PreviousHazard)).Text(sentences(c.Reasons)).End()
	}
	return out.Close()
}

func printCoverage(w io.Writer, p *query.Preview) error {
	out := output.NewTable(w, "feed", "share", "share_in_training", "short")
	for _, f := range p.Run.Feeds {
		out.Text(f.Feed).Number(f.Share).Number(f.Training).Bool(f.Short).End()
	}
	return out.Close()
}

func printDisagreements(w io.Writer, p *query.Preview) error {
	if p.Candidate == nil {
		return errors.New("--show disagreements goes with --candidate")
	}
	out := output.NewTable(w, "student_id", "group", "hazard", "candidate_hazard", "flagged", "flagged_by_candidate")
	for _, d := range p.Disagreements {
		out.Text(d.Student).Text(d.Group).Number(d.Hazard).Number(d.CandidateHazard).Bool(!d.CandidateFlagged).Bool(d.CandidateFlagged).End()
	}
	return out.Close()
}

func orNaN(x *float64) float64 {
	if x == nil {
		return math.NaN()
	}
	return *x
}

func sentences(reasons []query.Reason) string {
	var all []string
	for _, reason := range reasons {
		all = append(all, reason.Sentence)
	}
	return strings.Join(all, " ")
}
