package main

import (
	"cmp"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"termrisk/evaluation"
	"termrisk/internal/output"
	"termrisk/student"
)

// retention is all that lifetable can show.
type retention struct {
	By         string                 `json:"by,omitempty"`
	LifeTables []evaluation.LifeTable `json:"life_tables"`
	Cohorts    evaluation.Cohorts     `json:"cohorts"`
}

func lifetableCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lifetable --data DIR",
		Short: "Show when students leave, and retention and graduation rates",
		Long: `Prints, for each term_index, how many students departed and how many of them came back, and the shares
of entrants who have graduated and who have left for good by then. Beside them stands the usual count of
leavers over headcount, which misleads while recent cohorts have had no time to leave or to return.

--show cohorts prints first-year retention and graduation rates by the term of entry.`,
		Example: "  termrisk lifetable --data college\n  termrisk lifetable --data college --by group\n  termrisk lifetable --data college --show cohorts",
		GroupID: groupAnalyse,
		Args:    cobra.NoArgs,
	}
	data := addDataFlags(cmd)
	by := cmd.Flags().String("by", "", "one table for each level of `FIELD`: group, cohort or an attribute")
	show := views[retention]{
		{"indexes", func(w io.Writer, r retention) error { return printLifeTables(w, cmd.ErrOrStderr(), r) }},
		{"cohorts", func(w io.Writer, r retention) error { return printCohorts(w, cmd.ErrOrStderr(), r) }},
	}.addFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		folder, err := data.open(cmd)
		if err != nil {
			return err
		}
		table, err := loadTable(cmd, folder)
		if err != nil {
			return err
		}
		field, err := findField(table, *by)
		if err != nil {
			return err
		}
		tables, err := evaluation.LifeTables(table, field)
		if err != nil {
			return err
		}
		if unknown := evaluation.UnknownIndex(table); unknown > 0 {
			cmd.PrintErrf("Students left out, as they were already there in the data's first term and their term_index is unknown: %d.\n", unknown)
		}
		return show(retention{By: field.Name, LifeTables: tables, Cohorts: evaluation.NewCohorts(table, field)})
	}
	return cmd
}

// findField reads --by. The field is empty if the flag is.
func findField(table *student.Table, name string) (field evaluation.Field, err error) {
	if name == "" {
		return field, nil
	}
	if name == "all" && table.Rules.FindAttribute(name) < 0 {
		return evaluation.Field{Name: "students", Level: func(*student.Row) string { return name }}, nil
	}
	rows := table.Select(func(*student.Row) bool { return true })
	if field, err = evaluation.FindField(table.Rules, rows, name); err != nil {
		return field, fmt.Errorf("--by: %w", err)
	}
	return field, nil
}

// newTable starts a table whose first column is the level, if there is a field. So does the row that it returns.
func (r retention) newTable(w io.Writer, header []string) (out *output.Table, row func(level string) *output.Table) {
	if r.By == "" {
		out = output.NewTable(w, header...)
		return out, func(string) *output.Table { return out }
	}
	out = output.NewTable(w, append([]string{r.By}, header...)...)
	return out, out.Text
}

func printLifeTables(w, notes io.Writer, r retention) error {
	header := []string{"term_index", "at_risk", "departed", "hazard", "survival", "std_error", "survival_low", "survival_high", "cumulative_hazard"}
	for _, exit := range evaluation.Exits {
		header = append(header, "incidence_"+exit.String())
	}
	out, row := r.newTable(w, append(header, "departure_rate", "naive_rate", "naive_bias", "returned", "yet_to_return", "hazard_for_good", "ever_departed_rate"))
	for _, table := range r.LifeTables {
		if departed, _ := table.Departures(); departed < evaluation.FewLeavers {
			fmt.Fprintf(notes, "%s: too few departures for the rates to be trusted (%d).\n", output.Printable(cmp.Or(table.Level, "All students")), departed)
		}
		for _, l := range table.Lines {
			row(table.Level).Int(l.Index).Int(l.AtRisk).Int(l.Departed).Number(l.Hazard)
			out.Number(l.Survival.Value).Number(float64(l.StdError)).Number(l.Survival.Low).Number(l.Survival.High).Number(l.CumulativeHazard)
			for _, incidence := range l.Incidence {
				out.Number(incidence)
			}
			out.Number(l.DepartureRate()).Number(l.Naive).Number(l.Naive - l.DepartureRate())
			out.Int(l.Returned).Number(l.YetToReturn).Number(l.HazardForGood).Number(l.EverDeparted).End()
		}
	}
	if !r.LifeTables[0].ShowsReturns {
		fmt.Fprintln(notes, "No leaver has been followed for two years yet, so some who count as gone for good may come back.")
	}
	return out.Close()
}

func printCohorts(w, notes io.Writer, r retention) error {
	if later := r.Cohorts.JoinedLater; later > 0 {
		fmt.Fprintf(notes, "Students in no cohort, as their records start after their first term of study: %d.\n", later)
	}
	if hidden := r.Cohorts.Hidden; hidden > 0 {
		fmt.Fprintf(notes, "Lines hidden, so that no group of under %d is shown or follows by subtraction: %d.\n", evaluation.SmallestGroup, hidden)
	}
	header := []string{"entry_term", "entrants", "retained", "retention_rate"}
	for year := range evaluation.CohortYears {
		header = append(header, fmt.Sprintf("graduation_rate_%dy", year+1))
	}
	out, row := r.newTable(w, header)
	for _, c := range r.Cohorts.Lines {
		row(c.Level).Text(c.Term).Int(c.Entrants)
		if c.Retained.Of > 0 {
			out.Int(c.Retained.Count)
		} else {
			out.Text("")
		}
		out.Number(c.Retained.Rate())
		for _, graduated := range c.Graduated {
			out.Number(graduated.Rate())
		}
		out.End()
	}
	return out.Close()
}
