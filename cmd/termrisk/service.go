package main

import (
	"io"

	"github.com/spf13/cobra"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"termrisk/config"
	"termrisk/consumers"
	"termrisk/internal/output"
)

func addConfigFlag(cmd *cobra.Command) *string {
	return requiredFlag(cmd, "config", "the configuration `FILE`")
}

// onDeployment gives a command --config, and runs it connected to that deployment.
func onDeployment(cmd *cobra.Command, run func(d *consumers.Deployment, args []string) error) *cobra.Command {
	path := addConfigFlag(cmd)
	cmd.GroupID = groupService
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		cfg, err := config.Load(*path)
		if err != nil {
			return err
		}
		d, err := consumers.Connect(cmd.Context(), cfg)
		if err != nil {
			return err
		}
		defer d.Close()
		return run(d, args)
	}
	return cmd
}

// newLogger writes JSON lines or, on a terminal, plain ones.
func newLogger(w io.Writer, level zapcore.Level) *zap.Logger {
	settings := zap.NewProductionEncoderConfig()
	settings.EncodeTime = zapcore.ISO8601TimeEncoder
	encoder := zapcore.NewJSONEncoder(settings)
	if output.IsTerminal(w) {
		encoder = zapcore.NewConsoleEncoder(settings)
	}
	return zap.New(zapcore.NewCore(encoder, zapcore.Lock(zapcore.AddSync(w)), level))
}
