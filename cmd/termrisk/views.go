package main

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"termrisk/evaluation"
	"termrisk/internal/output"
)

// views are the tables that a command can print from one result. The first is the default.
type views[T any] []struct {
	name  string
	print func(io.Writer, T) error
}

// addFlags declares --show and --json, and returns what prints a result as they ask.
func (v views[T]) addFlags(cmd *cobra.Command) func(T) error {
	var names []string
	for _, view := range v {
		names = append(names, view.name)
	}
	choices := strings.Join(names, ", ")
	show := cmd.Flags().String("show", names[0], "the `TABLE` to print: "+choices)
	asJSON := cmd.Flags().Bool("json", false, "print every table, as JSON")
	cmd.MarkFlagsMutuallyExclusive("show", "json")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if !slices.Contains(names, *show) {
			return fmt.Errorf("--show: table %q is unknown; choose from %s", *show, choices)
		}
		return nil
	}
	return func(result T) error {
		if !*asJSON {
			return v[slices.Index(names, *show)].print(cmd.OutOrStdout(), result)
		}
		encoder := json.NewEncoder(cmd.OutOrStdout())
		encoder.SetIndent("", " ")
		return encoder.Encode(result)
	}
}

func estimateCells(out *output.Table, e evaluation.Estimate) *output.Table {
	return out.Number(e.Value).Number(e.Low).Number(e.High)
}
