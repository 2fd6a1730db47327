package consumers

import (
	"context"
	"errors"

	"termrisk/consumers/journal"
	"termrisk/internal/parallel"
	"termrisk/scoring"
	"termrisk/state"
	"termrisk/state/codec/ledger"
	"termrisk/state/codec/roster"
)

// ErrOtherRules means that the pages in Redis cannot be read under this configuration.
var ErrOtherRules = errors.New("the state was built under other terms, grades or attributes: use the service's configuration, or wait until it has taken up the new one")

// Summary sums what the shards know of their students.
func (d *Deployment) Summary(ctx context.Context, view *journal.View) (*roster.Summary, error) {
	metas, err := d.Store.Metas(ctx)
	if err != nil {
		return nil, err
	}
	return d.usableSummary(view, metas)
}

func (d *Deployment) usableSummary(view *journal.View, metas *state.Metas) (*roster.Summary, error) {
	summary, err := sumShards(d.Config.Rules, roster.RulesHash(d.Config.Rules), view, metas)
	if err == nil && summary == nil {
		err = ErrOtherRules
	}
	return summary, err
}

// Rehearsal is a copy of what a boundary would read, taken without the scorer's knowledge.
type Rehearsal struct {
	// Pages holds every page, by number. They may be replaced to try another roster.
	Pages   [ledger.Pages][]byte
	Summary *roster.Summary
}

// Rehearse copies the pages.
func (d *Deployment) Rehearse(ctx context.Context) (*Rehearsal, error) {
	r, metas := &Rehearsal{}, &state.Metas{}
	err := parallel.Try(ledger.Shards, func() func(int) error {
		return func(shard int) error {
			taken, err := d.Store.Peek(ctx, shard)
			metas[shard] = taken.Meta
			for number, content := range taken.Pages {
				r.Pages[number] = content
			}
			return err
		}
	})
	if err != nil {
		return nil, err
	}
	view, err := d.Journal.Sync(ctx)
	if err == nil {
		r.Summary, err = d.usableSummary(view, metas)
	}
	return r, err
}

// Weigh scores a term's roster as its boundary would.
func (r *Rehearsal) Weigh(model *scoring.Model, term int) ([]scoring.Score, scoring.Roster, error) {
	s := &snapshot{summary: r.Summary}
	for number, content := range r.Pages {
		s.pages = append(s.pages, page{number: number, content: content})
	}
	return s.weigh(model, term)
}
