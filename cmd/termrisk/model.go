package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"termrisk/app"
	"termrisk/internal/output"
	"termrisk/scoring"
)

func modelCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "model",
		Short: "Push, list and activate the service's models",
		Long: `The deployment keeps every model that was pushed. The active one scores the next boundary, with no
restart; the open term keeps the model that it was opened with.`,
		Example: "  termrisk model push model.json --config termrisk.yaml\n  termrisk model list --config termrisk.yaml",
		GroupID: groupService,
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	for _, sub := range []*cobra.Command{modelPushCommand(), modelListCommand(), modelActivateCommand()} {
		sub.GroupID = ""
		cmd.AddCommand(sub)
	}
	return cmd
}

func modelPushCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "push MODEL_FILE --config FILE", Short: "Store a model, and use it from the next boundary", Args: cobra.ExactArgs(1)}
	inactive := cmd.Flags().Bool("no-activate", false, "only store it")
	return onDeployment(cmd, func(d *app.Deployment, args []string) error {
		model, err := loadModel(args[0], d.Config.Rules)
		if err != nil {
			return err
		}
		return push(cmd, d, model, !*inactive)
	})
}

func modelActivateCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "activate ID --config FILE", Short: "Use a stored model from the next boundary", Args: cobra.ExactArgs(1)}
	return onDeployment(cmd, func(d *app.Deployment, args []string) error {
		model, err := d.Reader.Model(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		return push(cmd, d, model, true)
	})
}

func push(cmd *cobra.Command, d *app.Deployment, model *scoring.Model, activate bool) error {
	if err := d.Admin.PushModel(cmd.Context(), model, activate); err != nil {
		return err
	}
	if activate {
		cmd.PrintErrln("It scores the next boundary, and any run that is held.")
	}
	_, err := fmt.Fprintln(cmd.OutOrStdout(), model.ID)
	return err
}

func modelListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list --config FILE", Short: "List the stored models", Args: cobra.NoArgs}
	return onDeployment(cmd, func(d *app.Deployment, _ []string) error {
		versions, err := d.Reader.Models(cmd.Context())
		if err != nil {
			return err
		}
		out := output.NewTable(cmd.OutOrStdout(), "model", "active", "pushed", "fitted_from", "fitted_through", "rows", "departures", "scored_terms")
		for _, v := range versions {
			out.Text(v.ID).Bool(v.Next).Text(v.Pushed.Format(time.RFC3339)).Text(v.Training.From).Text(v.Training.Through).
				Int(v.Training.Rows).Int(v.Training.Departures).Text(strings.Join(v.Terms, " ")).End()
		}
		return out.Close()
	})
}

// findModel takes a model file or, if there is none by that name, a stored model's id.
func findModel(cmd *cobra.Command, d *app.Deployment, name string) (*scoring.Model, error) {
	if _, err := os.Stat(name); err == nil {
		return loadModel(name, d.Config.Rules)
	}
	model, err := d.Reader.Model(cmd.Context(), name)
	if err != nil {
		return nil, fmt.Errorf("there is no file %s, and %w", name, err)
	}
	return model, nil
}
