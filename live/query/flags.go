package query

import (
	"context"
	"maps"
	"slices"

	"termrisk/internal/parallel"
)

// FlagQuery picks some of the flagged students.
type FlagQuery struct {
	Visible func(group string) bool // nil for every group
	Group   *string                 // nil for all that are visible
	Offset  int
	Limit   int
}

// Flags is a page of the flagged students, highest hazard first.
type Flags struct {
	Term   string       `json:"term"`
	Total  int          `json:"total"`
	Offset int          `json:"offset"`
	Groups []GroupCount `json:"groups"`
	Flags  []Score      `json:"flags"`
}

// GroupCount is how many of a group are flagged.
type GroupCount struct {
	Group   string `json:"group"`
	Flagged int    `json:"flagged"`
}

// Flags lists the flags as they were last published.
func (r *Reader) Flags(ctx context.Context, q FlagQuery) (*Flags, error) {
	list, err := r.flags.current(ctx)
	if err != nil {
		return nil, err
	}
	page := &Flags{Offset: q.Offset, Groups: []GroupCount{}}
	if run := list.view.LatestRun; run != nil {
		page.Term = run.Term
	}
	wanted := map[string]bool{}
	for _, group := range slices.Sorted(maps.Keys(list.counts)) {
		if q.Visible == nil || q.Visible(group) {
			page.Groups = append(page.Groups, GroupCount{Group: group, Flagged: list.counts[group]})
			wanted[group] = q.Group == nil || *q.Group == group
		}
	}
	var shown []storedScore
	for i := range list.flags {
		flag := &list.flags[i]
		if !wanted[flag.Group] {
			continue
		}
		page.Total++
		if page.Total > q.Offset && len(shown) < q.Limit {
			shown = append(shown, flag.stored)
		}
	}
	page.Flags = make([]Score, len(shown))
	return page, parallel.Try(len(shown), func() func(int) error {
		return func(i int) (err error) {
			page.Flags[i], err = r.recompute(list.view, shown[i], Advisor)
			return err
		}
	})
}

// Flagged lists the ids of the flagged students.
func (r *Reader) Flagged(ctx context.Context) (ids []string, err error) {
	list, err := r.flags.current(ctx)
	if err != nil {
		return nil, err
	}
	for i := range list.flags {
		ids = append(ids, list.flags[i].Student)
	}
	return ids, nil
}
