package query

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"termrisk/consumers/journal"
	"termrisk/evaluation"
	"termrisk/events"
	"termrisk/state/codec/history"
	"termrisk/state/codec/ledger"
	"termrisk/student"
)

// errUnsettled means that the term after a run does not have its roster yet.
var errUnsettled = errors.New("the outcomes are not settled")

// Unmeasured lists the runs whose outcomes may be settled, as far as the journal and the clock can tell.
// A later term must have been opened too, which is the college's own word that its roster is in.
func (r *Reader) Unmeasured(view *journal.View, now time.Time) (runs []*journal.Run) {
	calendar := r.rules.Calendar
	for _, run := range view.Runs {
		term := run.Moment(calendar).Term
		isPast := term != student.NoTerm && term < view.OpenTerm
		if isPast && now.After(calendar.Census(calendar.Next(term))) && view.ScorecardOf(run.Request) == nil && !view.WasUndone(run) {
			runs = append(runs, run)
		}
	}
	return runs
}

// Measure sets the hazards and flags that a run published at its boundary against who then left. It
// returns nil if that is not settled yet. It holds one roster in memory.
func (r *Reader) Measure(ctx context.Context, view *journal.View, run *journal.Run, now time.Time) (*journal.Scorecard, error) {
	result, whyNot, err := r.resultOf(ctx, view, run, now)
	if errors.Is(err, errUnsettled) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	stored := &journal.Scorecard{Run: run.Request, Term: run.Term}
	stored.Record, err = json.Marshal(Scorecard{
		ID: stored.ID(), Term: run.Term, Status: events.Measured, Run: run.Request, Model: run.Model,
		Scored: run.Tally.Scored, Flagged: run.Tally.Flagged, RunResult: result, Detail: whyNot, Time: events.FormatTime(now),
	})
	return stored, err
}

func (r *Reader) resultOf(ctx context.Context, view *journal.View, run *journal.Run, now time.Time) (result *evaluation.RunResult, whyNot string, err error) {
	moment := run.Moment(r.rules.Calendar)
	if retained, err := r.journal.Retained(view); err != nil || moment.Term < retained.FirstWholeTerm {
		return nil, "not measured: retention has expired the students who left in this term", err
	}
	outcomes, err := r.outcomes(ctx, view, moment.Term, now)
	if err != nil {
		return nil, "", err
	}
	scores, err := r.boundaryScores(ctx, run)
	if err != nil {
		return nil, "", err
	}
	if 10*len(scores) < 9*run.Tally.Scored { // erasures take a few
		return nil, fmt.Sprintf("not measured: only %d of the run's scores are kept; the rest of the history was lost", len(scores)), nil
	}
	var rows []*student.Row
	var hazards []float64
	var flags []bool
	for _, id := range slices.Sorted(maps.Keys(scores)) {
		outcome, hasRow := outcomes[id]
		if !hasRow || outcome == student.Censored { // as while a leave is running
			continue
		}
		score := scores[id]
		score.row.Moment, score.row.Outcome = moment, outcome
		rows = append(rows, score.row)
		hazards = append(hazards, score.hazard)
		flags = append(flags, score.flagged)
	}
	if len(rows) < evaluation.SmallestGroup {
		return nil, fmt.Sprintf("not measured: fewer than %d students were scored", evaluation.SmallestGroup), nil
	}
	model, err := r.journal.LoadModel(view, run.Model)
	if err != nil {
		return nil, "", err
	}
	result, err = evaluation.MeasureRun(ctx, model, rows, hazards, flags)
	if errors.Is(err, evaluation.ErrLoneLeaver) {
		return nil, "not measured: " + err.Error(), nil
	}
	return result, "", err
}

// outcomes decides a term's rows as student.Table does, without keeping the rows of any other. It takes
// one shard at a time, to leave the other cores to the service.
func (r *Reader) outcomes(ctx context.Context, view *journal.View, term int, now time.Time) (map[string]student.Outcome, error) {
	summary, err := r.summarizer.Read(ctx, r.store, view)
	if err != nil {
		return nil, err
	}
	if summary.Rows[r.rules.Calendar.Next(term)] == 0 { // which is known without reading a ledger
		return nil, errUnsettled
	}
	counts := student.NewTermCounts(r.rules.Calendar)
	periods := map[string]student.Period{}
	count := func(l *Loaded) error {
		for _, period := range l.History.Periods() {
			counts.Add(&period)
			if period.Term == term {
				periods[l.ID] = period
			}
		}
		return nil
	}
	loader := newLoader(r.rules, r.store)
	for shard := range ledger.Shards {
		if err := loader.each(ctx, view, shard, count); err != nil {
			return nil, err
		}
	}
	settlement := counts.Settle(now)
	if !settlement.HasOutcomes(term) {
		return nil, errUnsettled
	}
	outcomes := make(map[string]student.Outcome, len(periods))
	for id, period := range periods {
		outcomes[id] = settlement.Outcome(&period)
	}
	return outcomes, nil
}

type boundaryScore struct {
	row     *student.Row
	hazard  float64
	flagged bool
}

func (r *Reader) boundaryScores(ctx context.Context, run *journal.Run) (map[string]boundaryScore, error) {
	const pagesInRead = 32
	scores := make(map[string]boundaryScore, run.Tally.Scored)
	for shard := range ledger.Shards {
		for pages := range slices.Chunk(ledger.PagesOf(shard), pagesInRead) {
			histories, err := r.store.History(ctx, pages...)
			if err != nil {
				return nil, err
			}
			for _, stored := range slices.Concat(histories...) {
				if err := r.addBoundaryScores(scores, run, stored); err != nil {
					return nil, err
				}
			}
		}
	}
	return scores, nil
}

func (r *Reader) addBoundaryScores(scores map[string]boundaryScore, run *journal.Run, stored []byte) error {
	chunk, err := history.Read(stored)
	if err != nil || !chunk.Boundary || chunk.Run != run.Request {
		return err
	}
	for i := range chunk.Entries {
		entry := &chunk.Entries[i]
		if len(entry.Packed) == 0 {
			continue
		}
		row, err := chunk.Row(entry, r.rules)
		if err != nil {
			return err
		}
		scores[entry.Student] = boundaryScore{row: row, hazard: entry.Hazard, flagged: entry.Flag.IsRaised()}
	}
	return nil
}
