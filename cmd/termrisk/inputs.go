package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"termrisk/app"
	"termrisk/config"
	"termrisk/dataset"
	"termrisk/internal/output"
	"termrisk/scoring"
	"termrisk/student"
)

// requiredFlag declares a text flag that must be given.
func requiredFlag(cmd *cobra.Command, name, usage string) *string {
	value := cmd.Flags().String(name, "", usage)
	cobra.CheckErr(cmd.MarkFlagRequired(name))
	return value
}

// dataFlags is --data and its --config.
type dataFlags struct{ dir, config *string }

// needOnlyTable lists the commands that read nothing but loadTable's table, which live state can give too.
var needOnlyTable = []string{"table", "fit", "predict", "lifetable", "evaluate", "plan", "forecast", "report", "compare"}

func addDataFlags(cmd *cobra.Command) dataFlags {
	if slices.Contains(needOnlyTable, cmd.Name()) {
		return dataFlags{
			dir:    cmd.Flags().String("data", "", "the data folder `DIR`; without it, the live state of --config"),
			config: cmd.Flags().String("config", "", "the configuration `FILE` (default DIR/termrisk.yaml)"),
		}
	}
	return dataFlags{
		dir:    requiredFlag(cmd, "data", "the data folder `DIR`"),
		config: cmd.Flags().String("config", "", "the configuration `FILE` (default DIR/termrisk.yaml)"),
	}
}

// open returns a folder whose Dir is empty for live state.
func (d dataFlags) open(cmd *cobra.Command) (*dataset.Folder, error) {
	if !cmd.Flags().Changed("data") {
		if *d.config == "" {
			return nil, errors.New(`required flag "data" not set: give --data DIR for a folder, or --config FILE alone for live state`)
		}
	} else if info, err := os.Stat(*d.dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("--data: %s is not a folder", *d.dir)
	}
	path := *d.config
	if path == "" {
		path = filepath.Join(*d.dir, "termrisk.yaml")
	}
	cfg, err := config.Load(path)
	if err != nil {
		return nil, err
	}
	return &dataset.Folder{Dir: *d.dir, Config: cfg, Now: time.Now(), Progress: output.Progress(cmd.ErrOrStderr(), "reading "+*d.dir)}, nil
}

// loadTable builds a folder's person-periods, and says if the newest term looks half registered.
func loadTable(cmd *cobra.Command, folder *dataset.Folder) (*student.Table, error) {
	table, firstWholeTerm, err := readTable(cmd, folder)
	if err != nil {
		return nil, err
	}
	if dropped := table.DropBefore(firstWholeTerm); dropped > 0 {
		cmd.PrintErrf("Left out %d rows from before %s: retention has expired the students who left then.\n", dropped, table.Rules.Calendar.Terms[firstWholeTerm].ID)
	}
	if rows := table.UndatedInvoices(); rows > 0 {
		cmd.PrintErrf("%d rows have no months_in_arrears because their invoices have no time: today's balance would give the outcome away. "+
			"Add a time column, or send months_in_arrears for each term.\n", rows)
	}
	if term := table.HalfRegistered; term != student.NoTerm {
		cmd.PrintErrf("%s has so few continuing students that registration seems unfinished, so the term before it stays censored.\n",
			table.Rules.Calendar.Terms[term].ID)
	}
	return table, nil
}

func readTable(cmd *cobra.Command, folder *dataset.Folder) (table *student.Table, firstWholeTerm int, err error) {
	if folder.Dir != "" {
		if firstWholeTerm, err = folder.Config.FirstWholeTerm(); err == nil {
			table, err = folder.Table(cmd.Context())
		}
		return table, firstWholeTerm, err
	}
	d, err := app.Connect(cmd.Context(), folder.Config)
	if err != nil {
		return nil, 0, fmt.Errorf("without --data, live state is read: %w", err)
	}
	defer d.Close()
	defer sayIfSlow(cmd, "Reading the live state, once the service has taken in earlier input.")()
	return d.Reader.Table(cmd.Context(), folder.Now)
}

func addModelFlag(cmd *cobra.Command) *string {
	return requiredFlag(cmd, "model", "the model `FILE` that fit wrote")
}

// loadModel reads a model file, and refuses one that does not match the configuration.
func loadModel(path string, rules *student.Rules) (*scoring.Model, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > scoring.MaxModelBytes {
		return nil, fmt.Errorf("%s: a model file may have at most %d MiB", path, scoring.MaxModelBytes>>20)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the model: %w", err)
	}
	model, err := scoring.Unmarshal(text, rules)
	if err == nil {
		err = model.Match()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return model, nil
}
