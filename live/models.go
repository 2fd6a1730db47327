package live

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"termrisk/consumers/journal"
	"termrisk/scoring"
)

// ModelVersion is a model that was pushed.
type ModelVersion struct {
	ID     string
	Pushed time.Time
	scoring.Description
	// Next is true if it scores the next boundary, and Terms lists those that it has scored.
	Next  bool
	Terms []string
}

// Models lists the versions, oldest first.
func (r *Reader) Models(ctx context.Context) (versions []ModelVersion, err error) {
	view, err := r.Journal.Sync(ctx)
	if err != nil {
		return nil, err
	}
	for _, e := range view.Entries {
		if e.Model == nil || slices.ContainsFunc(versions, func(v ModelVersion) bool { return v.ID == e.Model.ID }) {
			continue
		}
		model, err := r.model(view, e.Model.ID)
		if err != nil {
			return nil, err
		}
		version := ModelVersion{ID: model.ID, Pushed: e.Time, Description: model.Description, Next: model.ID == view.Active}
		for _, run := range view.Runs {
			if run.Model == model.ID && !slices.Contains(version.Terms, run.Term) {
				version.Terms = append(version.Terms, run.Term)
			}
		}
		versions = append(versions, version)
	}
	return versions, nil
}

// Model returns a version by its id.
func (r *Reader) Model(ctx context.Context, id string) (*scoring.Model, error) {
	view, err := r.Journal.Sync(ctx)
	if err != nil {
		return nil, err
	}
	return r.model(view, id)
}

// Push stores a model, unless it is there already, and may choose it for the next boundary.
func (r *Reader) Push(ctx context.Context, model *scoring.Model, activate bool) error {
	if err := r.fitToServe(model); err != nil {
		return fmt.Errorf("%s: %w", model.ID, err)
	}
	view, err := r.Journal.Sync(ctx)
	if err != nil {
		return err
	}
	var entries []journal.Entry
	if view.Models[model.ID] == nil {
		stored, err := journal.NewModel(model)
		if err != nil {
			return err
		}
		entries = append(entries, journal.Entry{Model: stored})
	}
	if activate && view.Active != model.ID {
		entries = append(entries, journal.Entry{Activated: &journal.Activation{Model: model.ID}})
	}
	return r.Write(ctx, entries...)
}

func (r *Reader) fitToServe(model *scoring.Model) error {
	return cmp.Or(model.Match(), r.Config.Policy.Check(model))
}
