package main

import (
	"github.com/spf13/cobra"

	"termrisk/config"
	"termrisk/scoring"
	"termrisk/student"
)

// fitModel fits a model that is ready to serve under the configuration.
func fitModel(cmd *cobra.Command, _ *config.Config, table *student.Table, through int, options scoring.FitOptions) (*scoring.Model, error) {
	return scoring.FitTable(cmd.Context(), table, through, options)
}
