package live

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"termrisk/consumers"
	"termrisk/consumers/journal"
	"termrisk/events"
	"termrisk/scoring"
	"termrisk/state/codec/ledger"
	"termrisk/state/codec/roster"
	"termrisk/student"
)

// PreviewOptions says what to rehearse.
type PreviewOptions struct {
	Term      int
	Candidate *scoring.Model // may be nil
	// AssumeEnrolled adds to the roster everyone enrolled in the term before who has no status since.
	AssumeEnrolled bool
	Now            time.Time
}

// Preview is what a boundary would do now. Where it would be held, the numbers are those of forcing it.
type Preview struct {
	Format int `json:"termrisk_preview"`
	// Assumed counts the students whom AssumeEnrolled added.
	Assumed   int      `json:"assumed_enrolled"`
	Run       *Outcome `json:"run"`
	Candidate *Outcome `json:"candidate,omitempty"`
	// Disagreements is the students whom only one of the two models flags.
	Disagreements []Disagreement `json:"disagreements,omitempty"`
	// RosterIsThin is true if a hold says that registration is unfinished.
	RosterIsThin bool `json:"-"`
	// AlreadyOpen is true if only a forced run would do this.
	AlreadyOpen bool `json:"already_open"`
}

// Outcome is a rehearsed run under one model.
type Outcome struct {
	events.Run                // whose ID says that it is a preview
	Feeds      []FeedCoverage `json:"feeds"`
	Changes    []Change       `json:"changes"`

	scores     []scoring.Score // in the order of the pages
	thresholds scoring.Thresholds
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

type preview struct {
	*Reader
	PreviewOptions
	*consumers.Rehearsal
	result *Preview
	flags  []flag
}

// Preview rehearses a boundary on everything published so far. It writes nothing.
func (r *Reader) Preview(ctx context.Context, options PreviewOptions) (*Preview, error) {
	p := &preview{Reader: r, PreviewOptions: options, result: &Preview{Format: 1}}
	view, err := r.caughtUp(ctx, consumers.Published)
	if errors.Is(err, consumers.ErrGaps) {
		p.result.Run = p.held("", err.Error())
		return p.result, nil
	} else if err != nil {
		return nil, err
	}
	if options.Term < r.openTerm(view) {
		return nil, fmt.Errorf("%s is open, so an earlier term has no boundary to come", view.Run.Term)
	}
	p.result.AlreadyOpen = options.Term == r.openTerm(view)
	if err := p.gather(ctx, view); err != nil {
		return nil, err
	}
	if view.Active == "" {
		p.result.Run = p.held("", "there is no model yet: run termrisk model push")
	} else if model, err := r.model(view, view.Active); err != nil {
		p.result.Run = p.held("", err.Error())
	} else if p.result.Run, err = p.rehearse(model); err != nil {
		return nil, err
	}
	if options.Candidate != nil {
		if p.result.Candidate, err = p.rehearse(options.Candidate); err != nil {
			return nil, err
		}
		p.compare(p.result.Run, p.result.Candidate)
	}
	return p.result, nil
}

func (p *preview) gather(ctx context.Context, view *journal.View) (err error) {
	if p.Rehearsal, err = p.Rehearse(ctx); err != nil {
		return err
	}
	list, err := p.currentFlags(ctx)
	if err != nil {
		return err
	}
	if p.flags = list.flags; p.AssumeEnrolled {
		return p.assume(ctx, view)
	}
	return nil
}

// assume adds the rows that continuing students would have if they registered now.
func (p *preview) assume(ctx context.Context, view *journal.View) error {
	var added [ledger.Pages][]roster.Entry
	before, enrolled := p.rules.Calendar.Previous(p.Term), student.Fact{Kind: student.KindStatus, Code: student.Enrolled, Term: student.TermName(p.Term), Undated: true}
	err := p.everyStudent(ctx, view, func(l *loader, _ int, id string) error {
		decided := func(f student.Fact) bool { // in this term, or by an exit in an optional one before it
			term := l.names.Term(f.Term)
			return f.Kind == student.KindStatus && (term == p.Term || term > before && term < p.Term && f.Code > student.OnLeave && f.Code != student.Retracted)
		}
		if at := l.periodIn(before); at < 0 || !l.history.Periods()[at].OnRoster || slices.ContainsFunc(l.history.Facts(), decided) {
			return nil
		}
		l.history.Load(append(l.facts, enrolled))
		row, page := l.history.Row(id, l.periodIn(p.Term), student.Latest), ledger.PageOf(id)
		added[page] = append(added[page], roster.Entry{Student: id, Moment: row.Moment, Packed: roster.Pack(nil, &row)})
		return nil
	})
	for page := 0; err == nil && page < len(added); page++ {
		p.result.Assumed += len(added[page])
		if added[page], err = roster.ReadMoment(added[page], p.Pages[page], student.BoundaryOf(p.Term)); err == nil {
			p.Pages[page] = roster.AppendPage(nil, added[page])
		}
	}
	return err
}

func (p *preview) held(model, why string) *Outcome {
	run := events.Run{ID: "preview", Term: p.rules.Calendar.Terms[p.Term].ID, Status: events.Held, Model: model, Detail: why, Time: events.FormatTime(p.Now)}
	return &Outcome{Run: run, Feeds: []FeedCoverage{}, Changes: []Change{}}
}

func (p *preview) rehearse(model *scoring.Model) (*Outcome, error) {
	if err := p.fitToServe(model); err != nil {
		return p.held(model.ID, err.Error()), nil
	}
	scores, boundary, err := p.Weigh(model, p.Term)
	if err != nil {
		return nil, err
	}
	var details []string
	rules := map[string]bool{}
	for _, hold := range model.Plan(p.Config.Policy, boundary, p.Now).Holds {
		details, rules[string(hold.Rule)] = append(details, hold.Detail), true
	}
	o := p.held(model.ID, strings.Join(details, "; "))
	if p.result.RosterIsThin = rules["empty_roster"] || rules["small_roster"]; len(details) == 0 {
		o.Status = events.Completed
	}
	for feed := student.Grades; feed < student.FeedCount; feed++ {
		name := feed.String()
		o.Feeds = append(o.Feeds, FeedCoverage{name, boundary.Coverage.Share(feed), model.Training.Coverage[name], rules["short_"+name]})
	}
	o.scores, o.thresholds = scores, p.Config.Policy.Freeze(scores, model)
	o.Tally = o.thresholds.Tally(scores)
	return o, p.findChanges(o, model.NewScorer())
}

func (p *preview) findChanges(o *Outcome, scorer *scoring.Scorer) (err error) {
	unseen := make(map[string]*flag, len(p.flags))
	for i := range p.flags {
		unseen[p.flags[i].Student] = &p.flags[i]
	}
	var entries []roster.Entry
	for _, page := range p.Pages {
		if entries, err = roster.ReadMoment(entries, page, student.BoundaryOf(p.Term)); err != nil {
			return err
		}
	}
	var row student.Row
	for i, score := range o.scores {
		was, verdict := unseen[score.Student], o.thresholds.Judge(score)
		delete(unseen, score.Student)
		change := Change{Student: score.Student, Change: "cleared", Group: score.Group, Hazard: &o.scores[i].Hazard}
		switch {
		case verdict.Flagged == (was != nil):
			continue
		case was != nil:
			change.PreviousHazard = &was.Hazard
		default:
			if err := entries[i].Unpack(&row, p.Summary.FirstTerm()); err != nil {
				return err
			}
			change.Change, change.Reasons = "raised", reasonsOf(scorer, &row, verdict)
			o.Raised++
		}
		o.Changes = append(o.Changes, change)
	}
	for _, was := range unseen {
		o.Changes = append(o.Changes, Change{Student: was.Student, Change: "cleared", Group: was.Group, PreviousHazard: &was.Hazard})
	}
	o.Cleared = len(o.Changes) - o.Raised
	slices.SortFunc(o.Changes, func(a, b Change) int { return scoring.ByRank(a.rank(), b.rank()) })
	return nil
}

func (c *Change) rank() scoring.Score {
	if c.Hazard == nil {
		return scoring.Score{Student: c.Student, Hazard: math.Inf(-1)}
	}
	return scoring.Score{Student: c.Student, Hazard: *c.Hazard}
}

func (p *preview) compare(run, candidate *Outcome) {
	for i := range min(len(run.scores), len(candidate.scores)) { // one that could not score has none
		a, b := run.scores[i], candidate.scores[i]
		if flagged := candidate.thresholds.Judge(b).Flagged; flagged != run.thresholds.Judge(a).Flagged {
			p.result.Disagreements = append(p.result.Disagreements, Disagreement{a.Student, a.Group, a.Hazard, b.Hazard, flagged})
		}
	}
	slices.SortFunc(p.result.Disagreements, func(a, b Disagreement) int { return strings.Compare(a.Student, b.Student) })
}
