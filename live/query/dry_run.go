package query

import (
	"context"
	"math"
	"slices"
	"strings"

	"termrisk/consumers/journal"
	"termrisk/consumers/snapshot"
	"termrisk/events"
	"termrisk/internal/parallel"
	"termrisk/scoring"
	"termrisk/state/codec/history"
	"termrisk/state/codec/ledger"
	"termrisk/state/codec/roster"
	"termrisk/student"
)

// previewer makes dry runs on one copy of the pages and the flags.
type previewer struct {
	options PreviewOptions
	term    string
	policy  scoring.Policy
	pages   *snapshot.Snapshot
	flags   *flagList
}

func (p *previewer) heldBy(rule scoring.HoldRule, why error) *DryRun {
	return p.describe(&scoring.Plan{Holds: scoring.HeldBy(rule, why.Error())}, "")
}

func (p *previewer) describe(plan *scoring.Plan, model string) *DryRun {
	run := events.Run{
		ID: "preview", Term: p.term, Status: events.Completed, Tally: plan.Tally,
		Model: model, Detail: plan.Holds.Detail(), Time: events.FormatTime(p.options.Now),
	}
	if plan.Holds.Stop(false) {
		run.Status = events.Held
	}
	return &DryRun{Run: run, Feeds: []FeedCoverage{}, Changes: []Change{}, plan: plan}
}

func (p *previewer) dryRun(model *scoring.Model) (*DryRun, error) {
	plan, err := p.pages.Plan(model, p.policy, p.options.Moment, p.options.Now)
	if err != nil {
		return nil, err
	}
	run := p.describe(plan, model.ID)
	if plan.Holds.Has(scoring.NoModel) {
		return run, nil
	}
	for _, feed := range student.FeedsWithCovariates() {
		run.Feeds = append(run.Feeds, FeedCoverage{
			Feed: feed.String(), Share: plan.Coverage.Share(feed), Training: model.Training.Coverage[feed.String()],
			Short: plan.Holds.Has(scoring.ShortFeed(feed)) || plan.Holds.Has(scoring.PartialFeed(feed)),
		})
	}
	return run, p.findChanges(run, model.NewScorer())
}

func (p *previewer) findChanges(run *DryRun, scorer *scoring.Scorer) (err error) {
	offRoster := make(map[string]*flagged, len(p.flags.flags)) // until they are found on it
	for i := range p.flags.flags {
		offRoster[p.flags.flags[i].Student] = &p.flags.flags[i]
	}
	var entries []roster.Entry // in the order of the plan's scores
	for _, page := range p.pages.Pages {
		if entries, err = roster.ReadMoment(entries, page.Content, p.options.Moment); err != nil {
			return err
		}
	}
	var row student.Row
	for i := range run.plan.Scores {
		score := &run.plan.Scores[i]
		verdict := run.plan.Thresholds.Judge(*score)
		change := Change{Student: score.Student, Group: score.Group, Hazard: &score.Hazard}
		raised := run.addChange(change, offRoster[score.Student], scoring.Situation{OnRoster: true, Verdict: verdict, AtBoundary: true})
		delete(offRoster, score.Student)
		if raised {
			if err := entries[i].Unpack(&row, p.pages.Summary.FirstTerm()); err != nil {
				return err
			}
			run.Changes[len(run.Changes)-1].Reasons = reasonsOf(scorer, &row, verdict)
		}
	}
	for _, was := range offRoster {
		run.addChange(Change{Student: was.Student, Group: was.Group}, was, scoring.Situation{})
	}
	slices.SortFunc(run.Changes, func(a, b Change) int { return scoring.ByRank(a.rank(), b.rank()) })
	return nil
}

// addChange adds a change if the situation calls for one, given the student's present flag or nil.
func (d *DryRun) addChange(change Change, was *flagged, situation scoring.Situation) (raised bool) {
	var flag student.Flag
	if was != nil {
		flag = was.stored.Flag
		change.PreviousHazard = &was.Hazard
	}
	transition, changes := scoring.NextFlag(flag, situation)
	if !changes {
		return false
	}
	change.Change = transition.To.State.String()
	d.Changes = append(d.Changes, change)
	if transition.To.IsRaised() {
		d.Raised++
	} else {
		d.Cleared++
	}
	return transition.To.IsRaised()
}

// addPreviousHazards gives the students who would be raised their last published hazard, which the list
// of flags does not have. A run may be nil.
func (r *Reader) addPreviousHazards(ctx context.Context, view *journal.View, runs ...*DryRun) error {
	var raised [ledger.Pages][]*Change
	for _, run := range runs {
		for i := 0; run != nil && i < len(run.Changes); i++ {
			if change := &run.Changes[i]; change.PreviousHazard == nil {
				page := ledger.PageOf(change.Student)
				raised[page] = append(raised[page], change)
			}
		}
	}
	fill := func(page int, tail [][]byte, isWhole bool) (done bool, err error) {
		chunks, err := sinceBoundary(tail)
		if err != nil || !isWhole && !chunks[len(chunks)-1].Boundary {
			return false, err
		}
		for _, change := range raised[page] {
			change.PreviousHazard = lastHazard(view, chunks, change.Student)
		}
		return true, nil
	}
	return parallel.Try(ledger.Shards, func() func(int) error {
		return func(shard int) error {
			pages := slices.DeleteFunc(slices.Clone(ledger.PagesOf(shard)), func(page int) bool { return len(raised[page]) == 0 })
			return readHistoryBack(ctx, r.store, pages, fill)
		}
	})
}

// lastHazard is the hazard that subscribers hold for a student, or nil.
func lastHazard(view *journal.View, newestFirst []*history.Chunk, id string) *float64 {
	for _, chunk := range newestFirst {
		at := slices.IndexFunc(chunk.Entries, func(e history.Entry) bool { return e.Student == id })
		if at < 0 {
			continue
		}
		stored := storedScore{Entry: &chunk.Entries[at], chunk: chunk}
		if len(stored.Packed) == 0 || stored.isErased(view) {
			return nil
		}
		return new(stored.Hazard)
	}
	return nil
}

func (c *Change) rank() scoring.Score {
	if c.Hazard == nil {
		return scoring.Score{Student: c.Student, Hazard: math.Inf(-1)}
	}
	return scoring.Score{Student: c.Student, Hazard: *c.Hazard}
}

func disagreements(run, candidate *scoring.Plan) (found []Disagreement) {
	for i := range min(len(run.Scores), len(candidate.Scores)) { // one that could not score has none
		a, b := run.Scores[i], candidate.Scores[i]
		if flagged := candidate.Thresholds.Judge(b).Flagged; flagged != run.Thresholds.Judge(a).Flagged {
			found = append(found, Disagreement{Student: a.Student, Group: a.Group, Hazard: a.Hazard, CandidateHazard: b.Hazard, CandidateFlagged: flagged})
		}
	}
	slices.SortFunc(found, func(a, b Disagreement) int { return strings.Compare(a.Student, b.Student) })
	return found
}
