package live

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"termrisk/consumers/journal"
	"termrisk/evaluation"
	"termrisk/events"
	"termrisk/state/codec/history"
	"termrisk/state/codec/ledger"
	"termrisk/student"
)

// Scorecard is the record on risk.runs that says how a run turned out.
type Scorecard struct {
	ID      string `json:"id"`
	Term    string `json:"term"`
	Status  string `json:"status"`
	Run     string `json:"run"`
	Model   string `json:"model"`
	Scored  int    `json:"scored"`
	Flagged int    `json:"flagged"`
	// RunResult is nil if the run could not be measured, and Detail then says why.
	*evaluation.RunResult
	Detail string `json:"detail,omitempty"`
	Time   string `json:"time"`
}

// Scorecards lists those in a journal, the latest run's first.
func Scorecards(view *journal.View) ([]Scorecard, error) {
	cards := []Scorecard{}
	for _, run := range slices.Backward(view.Runs) {
		if stored := view.ScorecardOf(run.Request); stored != nil {
			cards = append(cards, Scorecard{})
			if err := json.Unmarshal(stored.Record, &cards[len(cards)-1]); err != nil {
				return nil, err
			}
		}
	}
	return cards, nil
}

// errUnsettled means that the term after a run does not have its roster yet.
var errUnsettled = errors.New("the outcomes are not settled")

// unmeasured lists the runs whose outcomes may be settled, as far as the journal and the clock can tell.
// A later term must have been opened too, which is the college's own word that its roster is in.
func (r *Reader) unmeasured(view *journal.View, now time.Time) (runs []*journal.Run) {
	calendar, open := r.rules.Calendar, r.openTerm(view)
	for _, run := range view.Runs {
		term := calendar.Find(run.Term)
		if term != student.NoTerm && term < open && now.After(calendar.Census(calendar.Next(term))) && view.ScorecardOf(run.Request) == nil {
			runs = append(runs, run)
		}
	}
	return runs
}

// measure judges the hazards and flags that a run published at its boundary. It holds one roster in memory.
func (r *Reader) measure(ctx context.Context, view *journal.View, run *journal.Run, now time.Time) (*journal.Scorecard, error) {
	stored := &journal.Scorecard{Run: run.Request, Term: run.Term}
	card := Scorecard{
		ID: stored.ID(), Term: run.Term, Status: journal.Measured, Run: run.Request, Model: run.Model,
		Scored: run.Tally.Scored, Flagged: run.Tally.Flagged, Time: events.FormatTime(now),
	}
	var err error
	if card.RunResult, card.Detail, err = r.judge(ctx, view, run, now); err != nil {
		return nil, err
	}
	stored.Record, err = json.Marshal(card)
	return stored, err
}

type judged struct {
	row     *student.Row
	hazard  float64
	flagged bool
}

func (r *Reader) judge(ctx context.Context, view *journal.View, run *journal.Run, now time.Time) (result *evaluation.RunResult, whyNot string, err error) {
	term := r.rules.Calendar.Find(run.Term)
	if expired, err := r.expiry(view); err != nil || term < expired.before {
		return nil, "not measured: retention has expired the students who left in this term", err
	}
	outcomes, err := r.outcomes(ctx, view, term, now)
	if err != nil {
		return nil, "", err
	}
	scores, err := r.boundaryScores(ctx, run)
	if err != nil {
		return nil, "", err
	}
	if 10*len(scores) < 9*run.Tally.Scored { // erasures take a few
		return nil, fmt.Sprintf("not measured: only %d of the run's scores are kept; the history is lost with Redis", len(scores)), nil
	}
	var rows []*student.Row
	var hazards []float64
	var flags []bool
	for _, id := range slices.SortedFunc(maps.Keys(scores), strings.Compare) {
		if outcome, hasRow := outcomes[id]; hasRow {
			s := scores[id]
			s.row.Term, s.row.Outcome = term, outcome
			rows, hazards, flags = append(rows, s.row), append(hazards, s.hazard), append(flags, s.flagged)
		}
	}
	if len(rows) < evaluation.SmallestGroup {
		return nil, fmt.Sprintf("not measured: fewer than %d students were scored", evaluation.SmallestGroup), nil
	}
	model, err := r.model(view, run.Model)
	if err == nil {
		result, err = evaluation.MeasureRun(ctx, model, rows, hazards, flags)
	}
	return result, "", err
}

// outcomes decides a term's rows as student.Table would, without keeping the rows of any other.
func (r *Reader) outcomes(ctx context.Context, view *journal.View, term int, now time.Time) (map[string]student.Outcome, error) {
	counts, periods, l := student.NewTermCounts(r.rules.Calendar), map[string]student.Period{}, r.newLoader()
	for shard := range ledger.Shards {
		err := l.each(ctx, view, shard, func(id string) error {
			for _, p := range l.history.Periods() {
				counts.Add(&p)
				if p.Term == term {
					periods[id] = p
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	settlement := counts.Settle(now)
	if !settlement.HasOutcomes(term) {
		return nil, errUnsettled
	}
	outcomes := make(map[string]student.Outcome, len(periods))
	for id, p := range periods {
		outcomes[id] = settlement.Outcome(&p)
	}
	return outcomes, nil
}

func (r *Reader) boundaryScores(ctx context.Context, run *journal.Run) (map[string]judged, error) {
	const pagesInRead = 32
	scores := make(map[string]judged, run.Tally.Scored)
	for shard := range ledger.Shards {
		for pages := range slices.Chunk(pagesOf(shard), pagesInRead) {
			histories, err := r.Store.History(ctx, pages...)
			for _, stored := range slices.Concat(histories...) {
				if err == nil {
					err = r.addBoundaryScores(scores, run, stored)
				}
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return scores, nil
}

func (r *Reader) addBoundaryScores(scores map[string]judged, run *journal.Run, stored []byte) error {
	chunk, err := history.Read(stored)
	for i := 0; err == nil && chunk.Boundary && chunk.Run == run.Request && i < len(chunk.Entries); i++ {
		if entry := &chunk.Entries[i]; len(entry.Packed) > 0 {
			s := judged{hazard: entry.Hazard, flagged: entry.Flag.IsRaised()}
			s.row, err = chunk.Row(entry, r.rules)
			scores[entry.Student] = s
		}
	}
	return err
}
