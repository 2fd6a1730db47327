package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"termrisk/app"
	"termrisk/internal/output"
	"termrisk/live/query"
)

func studentCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "student ID --config FILE",
		Short: "Show a student's record, and why their risk changed",
		Long: `Shows covariates, hazard and flag for each term. --show scores lists every published score, worked out
again from what was stored with it, and splits each change into corrected data, new behaviour, the
term's baseline, a new model and a moved threshold. --json is the full record, for an access request.`,
		Example: `  termrisk student S001234 --config termrisk.yaml
  termrisk student S001234 --config termrisk.yaml --show scores
  termrisk student S001234 --config termrisk.yaml --json`,
		Args: cobra.ExactArgs(1),
	}
	var covariates []string
	show := views[*query.Student]{
		{"terms", func(w io.Writer, s *query.Student) error { return printTerms(w, s, covariates) }}, {"scores", printScores}, {"facts", printFacts},
	}.addFlags(cmd)
	return onDeployment(cmd, func(d *app.Deployment, args []string) error {
		s, err := d.Reader.Student(cmd.Context(), args[0], query.Registrar)
		if err != nil {
			return err
		}
		covariates = d.Reader.CovariateNames(query.Registrar)
		if s.LacksScores() {
			cmd.PrintErrln(query.MissingScores)
		}
		return show(s)
	})
}

func indexCell(out *output.Table, index *int) *output.Table {
	if index == nil {
		return out.Text("")
	}
	return out.Int(*index)
}

func printTerms(w io.Writer, s *query.Student, covariates []string) error {
	out := output.NewTable(w, append([]string{"term", "term_index", "group", "enrolled", "hazard", "flagged"}, covariates...)...)
	for _, term := range s.Terms {
		indexCell(out.Text(term.Term), term.Index).Text(term.Group).Bool(term.Enrolled).Number(orNaN(term.Hazard))
		if term.Hazard == nil {
			out.Text("")
		} else {
			out.Bool(term.Flagged)
		}
		for _, name := range covariates {
			switch value := term.Covariates[name].(type) {
			case float64:
				out.Number(value)
			case bool:
				out.Bool(value)
			case string:
				out.Text(value)
			default:
				out.Text("")
			}
		}
		out.End()
	}
	return out.Close()
}

func printScores(w io.Writer, s *query.Student) error {
	out := output.NewTable(w, "time", "term", "at_boundary", "hazard", "threshold", "flagged",
		"corrected_data", "new_behaviour", "baseline", "new_model", "moved_threshold", "model", "reproduced", "reasons")
	for _, score := range s.Scores {
		out.Text(score.Time.Format(time.RFC3339)).Text(score.Term).Bool(score.Boundary).Number(orNaN(score.Hazard)).Number(orNaN(score.Threshold)).Bool(score.Flagged)
		if c := score.Change; c != nil {
			out.Number(c.Corrected).Number(c.Behaviour).Number(c.Baseline).Number(c.Model).Number(c.Threshold)
		} else {
			out.Text("").Text("").Text("").Text("").Text("")
		}
		out.Text(score.Model).Bool(score.Reproduced).Text(sentences(score.Reasons)).End()
	}
	return out.Close()
}

func printFacts(w io.Writer, s *query.Student) error {
	out := output.NewTable(w, "feed", "term", "time", "dated", "deleted", "fields")
	for _, fact := range s.Facts {
		var fields []string
		for _, name := range slices.Sorted(maps.Keys(fact.Fields)) {
			fields = append(fields, fmt.Sprintf("%s=%s", name, fact.Fields[name]))
		}
		out.Text(fact.Feed).Text(fact.Term).Text(fact.Time.Format(time.RFC3339)).Bool(fact.Dated).Bool(fact.Deleted).Text(strings.Join(fields, " ")).End()
	}
	return out.Close()
}
