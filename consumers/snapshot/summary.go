package snapshot

import (
	"context"
	"errors"

	"termrisk/consumers/journal"
	"termrisk/state"
	"termrisk/state/codec/roster"
	"termrisk/student"
)

// ErrOtherRules means that the pages in Redis cannot be read under this configuration, or not yet.
var ErrOtherRules = errors.New("the state was built under other terms, grades or attributes: " +
	"use the service's configuration, or wait until it has taken up the new one")

// ErrMerging means that the pages do not show the latest merge yet.
var ErrMerging = errors.New("the service is merging ids; try again in a moment")

// IsPassing reports whether an error says only that the pages are being made again.
func IsPassing(err error) bool { return errors.Is(err, ErrOtherRules) || errors.Is(err, ErrMerging) }

// Summarizer adds up what the shards know of their students.
type Summarizer struct {
	rules     *student.Rules
	rulesHash string
}

// NewSummarizer returns a summarizer for pages made under some rules.
func NewSummarizer(rules *student.Rules) Summarizer {
	return Summarizer{rules: rules, rulesHash: roster.RulesHash(rules)}
}

// Read is Sum for where the shards stand now.
func (s Summarizer) Read(ctx context.Context, store *state.Store, view *journal.View) (*roster.Summary, error) {
	metas, err := store.Metas(ctx)
	if err != nil {
		return nil, err
	}
	return s.Sum(view, metas)
}

// Sum adds up the shards' summaries. It fails with ErrOtherRules while any shard's pages must be made again.
func (s Summarizer) Sum(view *journal.View, metas *state.Metas) (*roster.Summary, error) {
	sum := roster.NewSummary(s.rules, s.rulesHash)
	sum.PeopleEntries = view.PeopleEntries
	for shard := range metas {
		summary, err := roster.ReadSummary(metas[shard].Summary, s.rules, s.rulesHash)
		if err != nil {
			return nil, err
		}
		if !summary.Serves(s.rulesHash, view.EarliestScorable()) {
			return nil, ErrOtherRules
		}
		if summary.PeopleEntries != view.PeopleEntries {
			return nil, ErrMerging
		}
		sum.Add(summary)
	}
	// The data's first term stays first when its students expire, or the next term's entrants would lose their term_index.
	if first := view.FirstTermBeforeExpiry(); first != student.NoTerm {
		sum.KeepFirstTerm(first)
	}
	return sum, nil
}

// ShardsDiffer is what keeps the shards' pages from being read as one.
type ShardsDiffer struct {
	// InRules is true while they were made under different rules.
	InRules bool
	// Merging counts those that have yet to carry out a merge.
	Merging int
}

// Compare looks for differences among the shards, whatever rules the caller has.
func (s Summarizer) Compare(view *journal.View, metas *state.Metas) (differ ShardsDiffer, err error) {
	hashes := map[string]bool{}
	for shard := range metas {
		summary, err := roster.ReadSummary(metas[shard].Summary, s.rules, s.rulesHash)
		if err != nil {
			return differ, err
		}
		if len(metas[shard].Summary) > 0 {
			hashes[summary.RulesHash] = true
		}
		if summary.PeopleEntries != view.PeopleEntries {
			differ.Merging++
		}
	}
	differ.InRules = len(hashes) > 1
	return differ, nil
}
