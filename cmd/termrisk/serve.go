package main

import (
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"termrisk/app"
	"termrisk/config"
	"termrisk/scoring"
)

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve --config FILE [--model FILE]",
		Short: "Run the service",
		Long: `Reads the input topics into Redis, scores at every term boundary, and publishes flag changes. It creates
the topics that are missing. Run as many replicas as you like; stop one with SIGTERM.

A new --model takes effect at the next boundary. Without one, the service uses the model that it had,
or holds runs until one is pushed. The console is at /console/ on http.listen.`,
		Example: "  termrisk serve --config termrisk.yaml --model model.json",
		GroupID: groupService,
		Args:    cobra.NoArgs,
	}
	configPath, modelPath := addConfigFlag(cmd), cmd.Flags().String("model", "", "the model `FILE` that fit wrote")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		cfg, err := config.Load(*configPath)
		if err != nil {
			return err
		}
		var model *scoring.Model
		if *modelPath != "" {
			if model, err = loadModel(*modelPath, cfg.Rules); err != nil {
				return err
			}
			if err := cfg.Policy.Check(model); err != nil {
				return fmt.Errorf("%s: %w", *modelPath, err)
			}
		}
		server, err := app.NewServer(cmd.Context(), cfg, app.Options{Model: model, Log: newLogger(cmd.ErrOrStderr(), zap.InfoLevel)})
		if cmd.Context().Err() != nil {
			return nil //nolint:nilerr // a stop while starting is a clean stop
		} else if err != nil {
			return err
		}
		if os.Getenv("GOGC") == "" {
			debug.SetGCPercent(40) // the heap is mostly bytes without pointers, which cost little to collect often
		}
		server.Run(cmd.Context())
		return nil
	}
	return cmd
}
