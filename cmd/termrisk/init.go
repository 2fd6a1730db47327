package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"termrisk/dataset/starter"
	"termrisk/internal/output"
)

func initCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init --data DIR",
		Short: "Draft a configuration from a folder of exports",
		Long: `Reads the CSV, xlsx and JSON files in a folder, and writes a commented configuration with the terms,
columns, status codes and grades that it finds. It tries the draft on the files, and marks TODO whatever
it is unsure of or leaves unread.`,
		Example: "  termrisk init --data exports\n  termrisk check --data exports",
		GroupID: groupStart,
		Args:    cobra.NoArgs,
	}
	dir := requiredFlag(cmd, "data", "the folder `DIR` of exports")
	out := cmd.Flags().String("out", "", "the configuration `FILE` to write (default DIR/termrisk.yaml)")
	force := cmd.Flags().Bool("force", false, "replace the file if it exists")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		path := cmp.Or(*out, filepath.Join(*dir, "termrisk.yaml"))
		if _, err := os.Lstat(path); err == nil && !*force {
			return fmt.Errorf("%s exists; write elsewhere with --out, or replace it with --force", path)
		}
		draft, err := starter.Write(cmd.Context(), *dir)
		if err != nil {
			return err
		}
		write := func(w io.Writer) error {
			_, err := io.WriteString(w, draft.Text)
			return err
		}
		if err := output.WriteFile(path, false, write); err != nil {
			return err
		}
		next := "termrisk check --data " + *dir
		if *out != "" {
			next += " --config " + path
		}
		cmd.PrintErrf("Wrote %s (files: %d, TODOs: %d). Settle each TODO, then run: %s\n", path, draft.Files, draft.TODOs, next)
		return nil
	}
	return cmd
}
