package main

import (
	"fmt"
	"io"

	"github.com/mitchellh/go-wordwrap"
	"github.com/spf13/cobra"

	"termrisk/internal/output"
	"termrisk/report"
)

// addFlagsWithSummary is addFlags for a command that opens with its answer on a terminal. The notes say how
// the result came about, and go to standard error.
func (v views[T]) addFlagsWithSummary(cmd *cobra.Command, summarise func(T) report.Summary) func(result T, notes ...string) error {
	show := v.addFlags(cmd)
	return func(result T, notes ...string) error {
		out := cmd.OutOrStdout()
		if !readsSummary(cmd) {
			for _, note := range notes {
				cmd.PrintErrln(output.Printable(note))
			}
			return show(result)
		}
		summary := summarise(result)
		for _, paragraph := range summary.Paragraphs {
			fmt.Fprintf(out, "%s\n\n", wrapped(paragraph))
		}
		var err error
		if cmd.Flags().Changed("show") {
			err = show(result)
		} else {
			err = printTables(out, summary.Tables)
			notes = append(notes, fmt.Sprintf("For every figure, add --show %s; --help lists the other tables.", v[0].name))
		}
		for _, note := range notes {
			cmd.PrintErrln(wrapped(note))
		}
		return err
	}
}

// readsSummary reports whether the output goes to a person who has not asked for JSON.
func readsSummary(cmd *cobra.Command) bool {
	return output.IsTerminal(cmd.OutOrStdout()) && !cmd.Flags().Changed("json")
}

func wrapped(paragraph string) string {
	const width = 79
	return wordwrap.WrapString(output.Printable(paragraph), width)
}

func printTables(w io.Writer, tables []report.Table) error {
	for _, table := range tables {
		if len(tables) > 1 {
			fmt.Fprintln(w, output.Printable(table.Caption))
		}
		out := output.NewTable(w, table.Header...)
		for _, row := range table.Rows {
			for _, cell := range row {
				out.Text(cell)
			}
			out.End()
		}
		if err := out.Close(); err != nil {
			return err
		}
		fmt.Fprintln(w)
	}
	return nil
}
