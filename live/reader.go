// Package live answers questions about a running deployment, and does its slow upkeep. It reads what
// the service has stored and never takes the scorer's desk, so any number of readers can work beside it.
package live

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"termrisk/consumers"
	"termrisk/consumers/journal"
	"termrisk/scoring"
	"termrisk/student"
)

// Reader reads one deployment. It is safe for concurrent use.
type Reader struct {
	*consumers.Deployment
	rules *student.Rules

	modelMutex sync.Mutex
	models     map[string]*scoring.Model
	flagMutex  sync.Mutex
	flagList   *flagList
}

// NewReader returns a reader on a connection, which stays the caller's to close.
func NewReader(d *consumers.Deployment) *Reader {
	return &Reader{Deployment: d, rules: d.Config.Rules, models: map[string]*scoring.Model{}}
}

// model loads a model from the journal.
func (r *Reader) model(view *journal.View, id string) (*scoring.Model, error) {
	const modelsWorthKeeping = 16 // one a term, over the longest career
	r.modelMutex.Lock()
	defer r.modelMutex.Unlock()
	if r.models[id] != nil {
		return r.models[id], nil
	}
	if view.Models[id] == nil {
		return nil, fmt.Errorf("there is no model %q; termrisk model list shows those that were pushed", id)
	}
	model, err := view.Models[id].Load(r.rules)
	if err != nil {
		return nil, fmt.Errorf("model %s: %w", id, err)
	}
	if len(r.models) == modelsWorthKeeping {
		clear(r.models)
	}
	r.models[id] = model
	return model, nil
}

// canonical is the id that a student is stored under, from one that a person has typed or pasted.
func (r *Reader) canonical(id string) string { return r.Config.CanonicalID(strings.TrimSpace(id)) }

// caughtUp returns the journal once everything published before the call has reached a stage.
func (r *Reader) caughtUp(ctx context.Context, stage consumers.Stage) (*journal.View, error) {
	if err := r.CatchUp(ctx, stage); err != nil {
		return nil, err
	}
	return r.Journal.Sync(ctx)
}

// openTerm is the term of the latest run, or student.NoTerm.
func (r *Reader) openTerm(view *journal.View) int {
	if view.Run == nil {
		return student.NoTerm
	}
	return r.rules.Calendar.Find(view.Run.Term)
}
