package query

import (
	"context"
	"encoding/json"
	"slices"

	"termrisk/consumers/journal"
	"termrisk/evaluation"
	"termrisk/events"
)

// Scorecard is the record on risk.runs that says how a run turned out.
type Scorecard struct {
	ID      string           `json:"id"`
	Term    string           `json:"term"`
	Status  events.RunStatus `json:"status"`
	Run     string           `json:"run"`
	Model   string           `json:"model"`
	Scored  int              `json:"scored"`
	Flagged int              `json:"flagged"`
	// RunResult is nil if the run could not be measured, and Detail then says why.
	*evaluation.RunResult
	Detail string `json:"detail,omitempty"`
	Time   string `json:"time"`
}

// Scorecards lists the scorecards, the latest run's first.
func (r *Reader) Scorecards(ctx context.Context) ([]Scorecard, error) {
	view, err := r.journal.Sync(ctx)
	if err != nil {
		return nil, err
	}
	return ScorecardsIn(view)
}

// ScorecardsIn is Scorecards for a view that is at hand.
func ScorecardsIn(view *journal.View) ([]Scorecard, error) {
	cards := []Scorecard{}
	for _, run := range slices.Backward(view.Runs) {
		stored := view.ScorecardOf(run.Request)
		if stored == nil {
			continue
		}
		var card Scorecard
		if err := json.Unmarshal(stored.Record, &card); err != nil {
			return nil, err
		}
		cards = append(cards, card)
	}
	return cards, nil
}
