package query

import (
	"context"
	"slices"
	"time"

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
	view, err := r.journal.Sync(ctx)
	if err != nil {
		return nil, err
	}
	for _, e := range view.Entries {
		if e.Model == nil || slices.ContainsFunc(versions, func(v ModelVersion) bool { return v.ID == e.Model.ID }) {
			continue
		}
		model, err := r.journal.LoadModel(view, e.Model.ID)
		if err != nil {
			return nil, err
		}
		version := ModelVersion{ID: model.ID, Pushed: e.Time, Description: model.Description, Next: model.ID == view.ActiveModel}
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
	view, err := r.journal.Sync(ctx)
	if err != nil {
		return nil, err
	}
	return r.journal.LoadModel(view, id)
}
