package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/floats"

	"termrisk/evaluation"
	"termrisk/internal/output"
	"termrisk/scoring"
	"termrisk/student"
)

func forecastCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "forecast --data DIR",
		Short: "Forecast departures and headcount over the next terms",
		Long: `Gives each student on the current roster their chance of leaving within one, two and more terms, with
graduation competing, and the likeliest term. With --by it adds these up into expected departures,
graduations and headcount. New entrants, and former students who come back, are not counted.`,
		Example: "  termrisk forecast --data college > students.csv\n  termrisk forecast --data college --by group --horizon 2",
		GroupID: groupAnalyse,
		Args:    cobra.NoArgs,
	}
	var horizon int
	var options scoring.FitOptions
	data := addDataFlags(cmd)
	flags := cmd.Flags()
	by := flags.String("by", "", "add up by `FIELD`: group, cohort or an attribute")
	termID := flags.String("term", "", "start from this `TERM`'s roster (default the newest past its census)")
	modelPath := flags.String("model", "", "use this model `FILE` instead of fitting one")
	flags.StringVar(&options.Kind, "kind", scoring.DefaultKind, "the `KIND` of model to fit")
	boundedFlag(cmd, &horizon, "horizon", evaluation.ForecastTerms, 1, scoring.MaxHorizon, "look `N` terms ahead, counting the roster's own")
	cmd.MarkFlagsMutuallyExclusive("kind", "model")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		folder, err := data.open(cmd)
		if err != nil {
			return err
		}
		rules := folder.Config.Rules
		term := student.NoTerm
		if *termID != "" {
			if term, err = rules.Calendar.FindRequired(*termID); err != nil {
				return fmt.Errorf("--term: %w", err)
			}
		}
		table, err := loadTable(cmd, folder)
		if err != nil {
			return err
		}
		field, err := findField(table, *by)
		if err != nil {
			return err
		}
		forecast, err := evaluation.NewForecast(table, term, horizon, func(through int) (*scoring.Model, error) {
			if *modelPath != "" {
				return loadModel(*modelPath, rules)
			}
			return scoring.FitTable(cmd.Context(), table, through, options)
		})
		if err != nil {
			return err
		}
		if field.Name != "" {
			return printOutlooks(cmd.OutOrStdout(), forecast, field)
		}
		return printPaths(cmd.OutOrStdout(), forecast)
	}
	return cmd
}

func printPaths(w io.Writer, f *evaluation.Forecast) error {
	header := []string{"student_id", "term", "term_index", "group"}
	for i := range f.Terms {
		header = append(header, fmt.Sprint("leaves_within_", i+1))
	}
	out := output.NewTable(w, append(header, fmt.Sprint("graduates_within_", len(f.Terms)), "likeliest_term")...)
	for i, row := range f.Roster {
		path := f.Paths[i]
		out.Text(row.Student).Text(f.Terms[0]).Index(row.Index).Text(row.Group)
		for ahead := range f.Terms {
			out.Number(floats.Sum(path.Departs[:ahead+1]))
		}
		out.Number(floats.Sum(path.Finishes)).Text(f.Terms[path.Likeliest()]).End()
	}
	return out.Close()
}

func printOutlooks(w io.Writer, f *evaluation.Forecast, by evaluation.Field) error {
	out := output.NewTable(w, by.Name, "term", "headcount_at_start", "expected_departures", "expected_graduations", "headcount_at_end")
	levels, _ := f.Totals(by)
	for _, o := range levels {
		for ahead, term := range f.Terms {
			out.Text(o.Level).Text(term).Number(o.Headcount(ahead)).Number(o.Departs[ahead]).Number(o.Finishes[ahead]).Number(o.Headcount(ahead + 1)).End()
		}
	}
	return out.Close()
}
