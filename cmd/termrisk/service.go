package main

import (
	"io"
	"time"

	"github.com/spf13/cobra"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"termrisk/app"
	"termrisk/config"
	"termrisk/internal/output"
)

func addConfigFlag(cmd *cobra.Command) *string {
	return requiredFlag(cmd, "config", "the configuration `FILE`")
}

// onDeployment gives a command --config, and runs it connected to that deployment.
func onDeployment(cmd *cobra.Command, run func(d *app.Deployment, args []string) error) *cobra.Command {
	path := addConfigFlag(cmd)
	cmd.GroupID = groupService
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		cfg, err := config.Load(*path)
		if err != nil {
			return err
		}
		d, err := app.Connect(cmd.Context(), cfg)
		if err != nil {
			return err
		}
		defer d.Close()
		return run(d, args)
	}
	return cmd
}

// sayIfSlow explains a wait, unless stop is called within a few seconds.
func sayIfSlow(cmd *cobra.Command, message string) (stop func()) {
	printed := make(chan struct{})
	timer := time.AfterFunc(5*time.Second, func() {
		defer close(printed)
		cmd.PrintErrln(message)
	})
	return func() {
		if !timer.Stop() {
			<-printed
		}
	}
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
