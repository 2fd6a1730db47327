package report

import (
	"context"
	"io"
	"math"

	"termrisk/evaluation"
	"termrisk/internal/output"
	"termrisk/scoring"
	"termrisk/student"
)

// Options describes a report. Only Policy is required.
type Options struct {
	evaluation.Options
	Title    string
	Sections []Section // shown before the model card
}

// WriteFile writes a college's report to a file, in one step.
func WriteFile(ctx context.Context, path string, table *student.Table, options Options) error {
	return output.WriteFile(path, false, func(w io.Writer) error { return Write(ctx, w, table, options) })
}

// Write fits, tests and describes a model on a college's table. The page names no student, and shows
// nothing about a group of fewer than evaluation.SmallestGroup.
func Write(ctx context.Context, w io.Writer, table *student.Table, options Options) error {
	e, err := gather(ctx, table, options.Options)
	if err != nil {
		return err
	}
	p := page{Title: options.Title, Scope: e.scope(), Answer: e.answer(), Tiles: e.tiles()}
	p.Parts = []part{e.timing(), e.cohorts(), e.reach(), e.trust(), e.drivers(), e.fairness(), e.outlook()}
	for _, section := range options.Sections {
		p.Parts = append(p.Parts, section.part())
	}
	p.Parts = append(p.Parts, e.card())
	return pageTemplate.Execute(w, p)
}

// evidence is all that the page rests on. Where the data is too thin for a piece, its error says why.
type evidence struct {
	table    *student.Table
	students int
	rows     []*student.Row // uncensored
	model    *scoring.Model
	columns  []column
	result   *evaluation.Result

	importance *evaluation.Importance
	domains    evaluation.DomainRisk

	life        evaluation.LifeTable
	wholeLife   evaluation.LifeTable // with the thin lines
	lifeGroups  []evaluation.LifeTable
	lifeErr     error
	plan        *evaluation.Plan
	planErr     error
	forecast    forecast
	forecastErr error
}

func gather(ctx context.Context, table *student.Table, options evaluation.Options) (*evidence, error) {
	options.Fallback = true
	heldOut, err := evaluation.HoldOut(ctx, table, options)
	if err != nil {
		return nil, err
	}
	e := &evidence{table: table, rows: table.Uncensored(math.MaxInt), model: options.Model, domains: heldOut.DomainRisk()}
	e.countStudents()
	if e.result, err = heldOut.Evaluate(ctx, evaluation.Horizon, evaluation.Replicates); err != nil {
		return nil, err
	}
	if e.importance, err = heldOut.Importance(ctx); err != nil {
		return nil, err
	}
	if e.model == nil {
		options.Fit.Kind = heldOut.Kind
		if e.model, err = scoring.Fit(ctx, table.Rules, e.rows, options.Fit); err != nil {
			return nil, err
		}
	}
	e.columns = describeColumns(e.model, e.rows)
	e.plan, e.planErr = heldOut.Plan(max(options.Policy.Horizon, 1))
	e.forecastErr = e.gatherForecast(ctx, options.Fit)
	e.lifeErr = e.gatherLifeTables()
	return e, ctx.Err()
}

func (e *evidence) countStudents() {
	for i := range e.table.Rows {
		if !e.table.Rows[i].Continuing {
			e.students++
		}
	}
}

func (e *evidence) modelScorecard() *evaluation.Scorecard { return &e.result.Scorecards[0] }
