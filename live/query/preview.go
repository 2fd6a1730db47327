package query

import (
	"context"
	"errors"
	"fmt"
	"time"

	"termrisk/consumers/snapshot"
	"termrisk/events"
	"termrisk/scoring"
	"termrisk/student"
)

// PreviewOptions says which run to try out.
type PreviewOptions struct {
	Moment    student.Moment
	Candidate *scoring.Model // may be nil
	// AssumeEnrolled adds to the roster everyone enrolled in the term before who has no status since.
	// Everyone's invoices are then aged to Now, if the term has not started.
	AssumeEnrolled bool
	Now            time.Time
}

// Preview is what a boundary would do now. Where it would be held, the numbers are those of forcing it.
type Preview struct {
	Format int `json:"termrisk_preview"`
	// Assumed counts the students whom AssumeEnrolled added.
	Assumed   int     `json:"assumed_enrolled"`
	Run       *DryRun `json:"run"`
	Candidate *DryRun `json:"candidate,omitempty"`
	// Disagreements is the students whom only one of the two models flags.
	Disagreements []Disagreement `json:"disagreements,omitempty"`
	// RosterIsThin is true if a hold says that registration is unfinished.
	RosterIsThin bool `json:"-"`
	// AlreadyOpen is true if only a forced run would do this.
	AlreadyOpen bool `json:"already_open"`
}

// DryRun is a run under one model, worked out and not published.
type DryRun struct {
	events.Run                // whose ID says that it is a preview
	Feeds      []FeedCoverage `json:"feeds"`
	Changes    []Change       `json:"changes"`

	plan *scoring.Plan
}

// FeedCoverage is the share of continuing students who have a feed, now and in the model's training data.
type FeedCoverage struct {
	Feed     string  `json:"feed"`
	Share    float64 `json:"share"`
	Training float64 `json:"share_in_training"`
	Short    bool    `json:"short"`
}

// Change is a flag that would be raised or cleared.
type Change struct {
	Student        string   `json:"student_id"`
	Change         string   `json:"change"`
	Group          string   `json:"group"`
	Hazard         *float64 `json:"hazard"` // nil off the roster
	PreviousHazard *float64 `json:"previous_hazard,omitempty"`
	Reasons        []Reason `json:"reasons,omitempty"`
}

// Disagreement is a student whom one model flags and the other does not.
type Disagreement struct {
	Student          string  `json:"student_id"`
	Group            string  `json:"group"`
	Hazard           float64 `json:"hazard"`
	CandidateHazard  float64 `json:"candidate_hazard"`
	CandidateFlagged bool    `json:"flagged_by_candidate"`
}

// Preview works out what a boundary would do with everything published so far. It writes nothing.
func (r *Reader) Preview(ctx context.Context, options PreviewOptions) (*Preview, error) {
	result := &Preview{Format: 1}
	p := &previewer{options: options, term: r.rules.Calendar.Terms[options.Moment.Term].ID, policy: r.cfg.Policy}
	view, err := r.CatchUp(ctx, Published)
	switch {
	case errors.Is(err, ErrGaps):
		result.Run = p.heldBy(scoring.InputGap, err)
		return result, nil
	case err != nil:
		return nil, err
	case options.Moment.Term < view.OpenTerm:
		return nil, fmt.Errorf("%s is open, so an earlier term has no boundary to come", view.LatestRun.Term)
	}
	result.AlreadyOpen = options.Moment.Term == view.OpenTerm

	if p.pages, err = snapshot.Peek(ctx, r.store, r.journal, r.summarizer); err != nil {
		return nil, err
	}
	if p.flags, err = r.flags.current(ctx); err != nil {
		return nil, err
	}
	if options.AssumeEnrolled {
		if result.Assumed, err = r.assumeEnrolled(ctx, view, p.pages, options); err != nil {
			return nil, err
		}
	}
	if model, err := r.journal.NextModel(view); err != nil {
		result.Run = p.heldBy(scoring.NoModel, err)
	} else if result.Run, err = p.dryRun(model); err != nil {
		return nil, err
	}
	result.RosterIsThin = result.Run.rosterIsThin()
	if options.Candidate != nil {
		if result.Candidate, err = p.dryRun(options.Candidate); err != nil {
			return nil, err
		}
		result.RosterIsThin = result.RosterIsThin || result.Candidate.rosterIsThin()
		result.Disagreements = disagreements(result.Run.plan, result.Candidate.plan)
	}
	return result, r.addPreviousHazards(ctx, p.flags.view, result.Run, result.Candidate)
}

func (d *DryRun) rosterIsThin() bool {
	return d.plan.Holds.Has(scoring.EmptyRoster) || d.plan.Holds.Has(scoring.SmallRoster)
}
