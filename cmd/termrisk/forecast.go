package main

import (
	"fmt"
	"io"
	"math"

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
		Long: `Gives each student on the current roster their chance of leaving within one, two and more terms, of having
graduated by then, and of being enrolled after that. With --by it adds these up into expected departures,
graduations, returns and headcount, with 95% intervals. Those who leave and come back are counted; new
entrants, and students who are away now, are not.`,
		Example: "  termrisk forecast --data college > students.csv\n  termrisk forecast --data college --by all\n  termrisk forecast --data college --by group --horizon 2",
		GroupID: groupAnalyse,
		Args:    cobra.NoArgs,
	}
	var horizon int
	var options scoring.FitOptions
	data := addDataFlags(cmd)
	flags := cmd.Flags()
	by := flags.String("by", "", "add up by `FIELD`: all, group, cohort or an attribute")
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
		forecast, err := evaluation.NewForecast(table, term, horizon, func(table *student.Table, through int) (*scoring.Model, error) {
			if *modelPath != "" {
				return loadModelThrough(*modelPath, rules, through)
			}
			return scoring.FitTable(cmd.Context(), table, through, options)
		})
		if err != nil {
			return err
		}
		if forecast.NoFinishes != nil {
			cmd.PrintErrf("Graduations and headcounts are blank: %v. Chances of leaving after the first term are too high for students who will have graduated.\n", forecast.NoFinishes)
		}
		if field.Name != "" {
			return printOutlooks(cmd, forecast, field)
		}
		return printPaths(cmd.OutOrStdout(), forecast, table)
	}
	return cmd
}

// loadModelThrough refuses a model that has seen what it is to forecast.
func loadModelThrough(path string, rules *student.Rules, through int) (*scoring.Model, error) {
	model, err := loadModel(path, rules)
	if err == nil && rules.Calendar.Find(model.Training.Through) > through {
		return nil, fmt.Errorf("%s was fitted through %s, so it has seen what it would forecast: fit it with an earlier --through, or leave out --model",
			path, model.Training.Through)
	}
	return model, err
}

func printPaths(w io.Writer, f *evaluation.Forecast, table *student.Table) error {
	horizon := len(f.Terms)
	header := []string{"student_id", "term", "term_index", "group"}
	for i := range horizon {
		header = append(header, fmt.Sprint("leaves_within_", i+1))
	}
	out := output.NewTable(w, append(header, fmt.Sprint("graduates_within_", horizon), "likeliest_term", fmt.Sprint("enrolled_after_", horizon))...)
	for i, row := range f.Roster {
		if alreadyGone := !row.OnRoster && !table.HasOutcomes(row.Term); alreadyGone {
			continue
		}
		path, flows := f.Paths[i], f.Flows[i]
		out.Text(row.Student).Text(f.Terms[0]).Index(row.Index).Text(row.Group)
		graduates := 0.0
		for ahead := range horizon {
			out.Number(floats.Sum(path.Departs[:ahead+1]))
			graduates += flows[ahead].Finishes
		}
		out.Number(graduates).Text(f.Terms[path.Likeliest()]).Number(flows[horizon-1].Enrolled).End()
	}
	return out.Close()
}

func printOutlooks(cmd *cobra.Command, f *evaluation.Forecast, by evaluation.Field) error {
	out := output.NewTable(cmd.OutOrStdout(), by.Name, "term", "headcount_at_start", "expected_departures", "expected_graduations", "headcount_at_end",
		"expected_on_leave", "expected_returns", "headcount_low", "headcount_high", "departures_low", "departures_high", "graduations_low", "graduations_high")
	levels, everyone := f.Totals(by)
	if f.NoFinishes == nil && math.IsNaN(everyone.Terms[len(f.Terms)-1].Enrolled.Low) {
		cmd.PrintErrln("An interval is blank where under two earlier rosters have been followed for so many terms.")
	}
	for _, o := range levels {
		for ahead, t := range o.Terms {
			out.Text(o.Level).Text(f.Terms[ahead]).Number(t.EnrolledAtStart).Number(t.Departs.Value).Number(t.Finishes.Value).Number(t.Enrolled.Value)
			out.Number(t.Pauses).Number(t.Returns)
			for _, e := range []evaluation.Estimate{t.Enrolled, t.Departs, t.Finishes} {
				out.Number(e.Low).Number(e.High)
			}
			out.End()
		}
	}
	return out.Close()
}
