package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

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

func addDataFlags(cmd *cobra.Command) dataFlags {
	return dataFlags{
		dir:    requiredFlag(cmd, "data", "the data folder `DIR`"),
		config: cmd.Flags().String("config", "", "the configuration `FILE` (default DIR/termrisk.yaml)"),
	}
}

func (d dataFlags) open(cmd *cobra.Command) (*dataset.Folder, error) {
	if info, err := os.Stat(*d.dir); err != nil || !info.IsDir() {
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
	table, err := folder.Table(cmd.Context())
	if err != nil {
		return nil, err
	}
	if term := table.HalfRegistered; term != student.NoTerm {
		cmd.PrintErrf("%s has so few continuing students that registration seems unfinished, so the term before it stays censored.\n",
			table.Rules.Calendar.Terms[term].ID)
	}
	return table, nil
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
