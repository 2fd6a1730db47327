// Package dataset reads data folders: a file a feed, with the same fields as the topics. Files take
// the stream's path, from records through blocks to histories, without Kafka or Redis.
//
// A [Folder] gives a college's table, a term's roster, or its records for publishing. A [Checkup] is the
// report of termrisk check: how each [Input] reads, and a [Survey] of what shows only across students.
//
// A thing is what a fact is about, such as one course in one term. Where several rows speak of one thing, a settler
// combines them or follows them through snapshots, as their source says, and otherwise reports a clash.
package dataset

import (
	"context"
	"fmt"
	"slices"
	"time"

	"termrisk/config"
	"termrisk/state/codec/ledger"
	"termrisk/state/codec/roster"
	"termrisk/student"
)

// Folder is a data folder and how to read it.
type Folder struct {
	Dir    string
	Config *config.Config
	Now    time.Time
	// Progress, if set, is told how many of the folder's bytes have been read.
	Progress func(done, total int64)
}

// Histories calls visit for every student. Calls for different shards run at the same time.
func (f *Folder) Histories(ctx context.Context, visit func(shard int, id string, history *student.History)) error {
	b := blocks{config: f.Config}
	if err := f.scan(ctx, false, nil, b.newSink); err != nil {
		return err
	}
	survey, err := f.histories(ctx, &b, visit)
	if err != nil {
		return err
	}
	if len(survey.acrossRows) > 0 { // which name their files
		return survey.acrossRows[0]
	}
	if faults := survey.Faults(); len(faults) > 0 {
		return fmt.Errorf("%s: %w", f.Dir, faults[0])
	}
	return nil
}

// Table builds the person-periods, each from what was known when its term started.
func (f *Folder) Table(ctx context.Context) (*student.Table, error) {
	var careers [ledger.Shards][]student.Career
	if err := f.Histories(ctx, collectCareers(&careers)); err != nil {
		return nil, err
	}
	return student.NewTable(f.Config.Rules, slices.Concat(careers[:]...), f.Now), nil
}

func collectCareers(careers *[ledger.Shards][]student.Career) func(int, string, *student.History) {
	return func(shard int, id string, history *student.History) {
		careers[shard] = append(careers[shard], history.Career(id, student.AtStart))
	}
}

// Roster builds the rows that a boundary would score, from the latest version of each fact.
func (f *Folder) Roster(ctx context.Context, term int) ([]*student.Row, error) {
	rows, _, err := f.Boundary(ctx, term)
	return rows, err
}

// Boundary gives all that the service has at a boundary: the term's Roster, and the summary of every student.
func (f *Folder) Boundary(ctx context.Context, term int) ([]*student.Row, *roster.Summary, error) {
	var byShard [ledger.Shards][]*student.Row
	var summaries [ledger.Shards]*roster.Summary
	for shard := range summaries {
		summaries[shard] = roster.NewSummary(f.Config.Rules, "")
	}
	err := f.Histories(ctx, func(shard int, id string, history *student.History) {
		summaries[shard].Count(id, history, 1)
		for i, period := range history.Periods() {
			if period.Term == term && period.OnRoster {
				row := history.Row(id, i, student.Latest)
				byShard[shard] = append(byShard[shard], &row)
			}
		}
	})
	sum := roster.NewSummary(f.Config.Rules, "")
	for _, summary := range summaries {
		sum.Add(summary)
	}
	rows := slices.Concat(byShard[:]...)
	firstTerm := sum.FirstTerm()
	for _, row := range rows {
		row.Index = row.IndexGiven(firstTerm)
	}
	return rows, sum, err
}

// Check reads every record, and returns the first fault.
func (f *Folder) Check(ctx context.Context) error {
	return f.Histories(ctx, func(int, string, *student.History) {})
}
