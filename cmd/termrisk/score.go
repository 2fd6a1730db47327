package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"termrisk/internal/output"
	"termrisk/scoring"
	"termrisk/student"
)

func scoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "score --data DIR --model FILE --term TERM",
		Short: "Score, rank and flag one term's roster from files",
		Long: `Does what the service does at a term boundary, from files: scores everyone enrolled in the term,
ranks them by hazard, flags as the configuration says, and gives each student's reasons.`,
		Example: "  termrisk score --data college --model model.json --term 2025-FA",
		GroupID: groupAnalyse,
		Args:    cobra.NoArgs,
	}
	data := addDataFlags(cmd)
	modelPath := addModelFlag(cmd)
	termID := requiredFlag(cmd, "term", "the `TERM` to score")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		folder, err := data.open(cmd)
		if err != nil {
			return err
		}
		rules := folder.Config.Rules
		term, err := rules.Calendar.FindRequired(*termID)
		if err != nil {
			return fmt.Errorf("--term: %w", err)
		}
		model, err := loadModel(*modelPath, rules)
		if err != nil {
			return err
		}
		if err := folder.Config.Policy.Check(model); err != nil {
			return fmt.Errorf("%s: %w", *modelPath, err)
		}
		roster, summary, err := folder.Boundary(cmd.Context(), term)
		if err != nil {
			return err
		}
		if len(roster) == 0 {
			return fmt.Errorf("the roster is empty: nobody is enrolled in %s", *termID)
		}
		scored := model.ScoreRoster(student.BoundaryOf(term), roster)
		scored.SizeBefore = summary.RosterBefore(rules.Calendar, term)
		plan := model.Plan(folder.Config.Policy, scored, folder.Now)
		for _, doubt := range model.Doubts(plan, roster) {
			cmd.PrintErrln("Warning:", doubt)
		}
		return printRanking(cmd.OutOrStdout(), rules.Calendar.Terms[term].ID, model.Rank(plan, roster))
	}
	return cmd
}

func printRanking(w io.Writer, term string, ranking []scoring.Ranked) error {
	out := output.NewTable(w, "student_id", "term", "term_index", "group", "hazard", "rank", "flagged", "reasons")
	var sentences []string
	for i, r := range ranking {
		sentences = sentences[:0]
		for _, reason := range r.Reasons {
			sentences = append(sentences, reason.Sentence)
		}
		out.Text(r.Student).Text(term).Index(r.Index).Text(r.Group).Number(r.Hazard).Int(i + 1).Bool(r.Flagged).Text(strings.Join(sentences, " ")).End()
	}
	return out.Close()
}
