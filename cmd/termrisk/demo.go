package main

import (
	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"termrisk/app/demo"
)

func demoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Run the whole loop on a simulated college",
		Long: `Simulates a college, fits a model on its past, and streams three terms through the real service on
embedded Kafka and Redis, showing flags as they are raised and cleared. It needs nothing installed.
It ends by writing the college's report into the current folder, under a name that is free.`,
		Example: "  termrisk demo\n  termrisk demo --stay",
		GroupID: groupStart,
		Args:    cobra.NoArgs,
	}
	options := demo.Options{ReportDir: "."}
	cmd.Flags().BoolVar(&options.Stay, "stay", false, "keep running on loopback, and print the console's link and the addresses")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		options.Log = newLogger(cmd.ErrOrStderr(), zap.WarnLevel)
		return demo.Run(cmd.Context(), cmd.OutOrStdout(), options)
	}
	return cmd
}
