package evaluation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat/distuv"

	"termrisk/scoring"
	"termrisk/scoring/model"
	"termrisk/student"
)

// ClearMargin is the least gap in AUC that counts as clearly better. A large college can measure
// smaller ones, but advisors would not notice them.
const ClearMargin = 0.005

// CompareOptions chooses what is compared. Only Kinds and Policy are required.
type CompareOptions struct {
	Kinds   []*scoring.Kind // simplest first
	Policy  scoring.Policy
	Through string // the last term to fit on; DefaultThrough if empty
	Seed    uint64
	// By names a field within whose levels the same fits are also judged.
	By string
	// EntryOnly uses just what is known at admission, and tests on those admitted after Through.
	EntryOnly bool
	Progress  func(done int, next string) // optional, told before each kind
}

// Comparison is kinds of model, fitted on the same earlier terms and judged on the same later ones.
type Comparison struct {
	Format  int    `json:"termrisk_comparison"`
	Through string `json:"fitted_through"`
	Policy  string `json:"flags_go_to"`
	// Boards has everyone's first, and then one for each level that is large enough to show.
	Boards []Board  `json:"leaderboards"`
	Notes  []string `json:"notes,omitempty"`
}

// Board ranks the kinds by AUC on some of the held-out rows.
type Board struct {
	Level      string     `json:"level,omitempty"`
	Rows       int        `json:"rows"`
	Departures int        `json:"departures"`
	Standings  []Standing `json:"kinds"`
	// Best has the highest AUC of those that can be served, and Recommended is the simplest that it does not clearly beat.
	Best        string `json:"best,omitempty"`
	Recommended string `json:"recommended,omitempty"`
	// NoBetterThanChance says that the highest AUC could be luck. No kind is then best or recommended.
	NoBetterThanChance bool `json:"no_better_than_chance,omitempty"`
}

// Standing is how one kind did. Its auc_gap is how far it is behind the board's best, with a paired interval.
type Standing struct {
	Kind       string              `json:"kind"`
	Yardstick  bool                `json:"yardstick,omitempty"`
	FitSeconds float64             `json:"fit_seconds"`
	Metrics    map[string]Estimate `json:"metrics"`
}

// ClearlyBeaten reports whether the kind is behind the best by more than chance, and by enough to matter.
func (s *Standing) ClearlyBeaten() bool {
	gap := s.Metrics["auc_gap"]
	return gap.Low > 0 && gap.Value >= ClearMargin
}

// Compare fits and judges each kind. One that cannot be fitted gets a note, unless none can.
func Compare(ctx context.Context, table *student.Table, options CompareOptions) (*Comparison, error) {
	fold, through, err := options.split(table)
	if err != nil {
		return nil, err
	}
	c := &Comparison{Format: 1, Through: table.Rules.Calendar.Terms[through].ID, Policy: options.Policy.String()}
	parts, err := c.addBoards(NewSample(table.Rules, fold.Test), options.By)
	if err != nil {
		return nil, err
	}
	var failure error
	for done, kind := range options.Kinds {
		if options.Progress != nil {
			options.Progress(done, kind.Name)
		}
		err := c.addKind(ctx, kind, fold, parts, options)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err != nil {
			failure = cmp.Or(failure, err)
			c.Notes = append(c.Notes, fmt.Sprintf("%s is left out: %v.", kind.Name, err))
		}
	}
	if len(c.Boards[0].Standings) == 0 {
		return nil, fmt.Errorf("no kind could be compared: %w", failure)
	}
	for i := range c.Boards {
		c.Boards[i].rank()
	}
	return c, nil
}

func (o CompareOptions) split(table *student.Table) (fold Fold, through int, err error) {
	if _, err := Usable(table); err != nil {
		return fold, 0, err
	}
	through = DefaultThrough(table)
	if o.Through != "" {
		if through, err = table.Rules.Calendar.FindRequired(o.Through); err != nil {
			return fold, 0, err
		}
	}
	if fold, err = Forward(table, through); err != nil || !o.EntryOnly {
		return fold, through, err
	}
	fold = Fold{Train: atEntry(fold.Train, false), Test: atEntry(fold.Test, true)}
	if len(fold.Test) == 0 {
		err = fmt.Errorf("nobody admitted after %s has a known outcome, so there is nothing to test on", table.Rules.Calendar.Terms[through].ID)
	}
	return fold, through, err
}

// atEntry copies rows with no covariates, and with the attributes of each student's first. With
// entrantsOnly it drops the students whose first row is not among them.
func atEntry(rows []*student.Row, entrantsOnly bool) (copies []*student.Row) {
	var first *student.Row
	for _, row := range rows {
		if first == nil || first.Student != row.Student {
			first = row
		}
		if entrantsOnly && first.Continuing {
			continue
		}
		atAdmission := *row
		for c := range atAdmission.Covariates {
			atAdmission.Covariates[c] = math.NaN()
		}
		atAdmission.Attributes = first.Attributes
		copies = append(copies, &atAdmission)
	}
	return copies
}

// addBoards makes the empty boards, and returns the rows of each.
func (c *Comparison) addBoards(all *Sample, by string) ([]*Sample, error) {
	parts := []Part[string]{{Sample: all}}
	if by != "" {
		field, err := FindField(all.Rules, all.Rows, by)
		if err != nil {
			return nil, err
		}
		levels, pooled := all.levels(field) // as in the audit, or one could be subtracted from the other
		shown, hidden := HideSmall(levels, Part[string].outcomes)
		parts = append(parts, shown...)
		if pooled > 0 || len(hidden) > 0 {
			c.Notes = append(c.Notes, fmt.Sprintf("Some levels of %s are pooled or hidden, so that no figure rests on fewer than %d leavers or stayers.", field.Label, SmallestGroup))
		}
	}
	var samples []*Sample
	for _, part := range parts {
		c.Boards = append(c.Boards, Board{Level: part.Key, Rows: len(part.Rows), Departures: part.Departures()})
		samples = append(samples, part.Sample)
	}
	equalScores := make([]float64, len(all.Rows))
	if math.IsNaN(all.Value(all.AUC(equalScores))) {
		return nil, errors.New("no held-out term has both leavers and others, so there is nothing to measure")
	}
	return samples, nil
}

// addKind fits one kind, and adds it to every board.
func (c *Comparison) addKind(ctx context.Context, kind *scoring.Kind, fold Fold, parts []*Sample, options CompareOptions) error {
	rules := parts[0].Rules
	fit := scoring.FitOptions{Kind: kind.Name, Options: model.Options{Seed: options.Seed}}
	start := time.Now()
	m, err := scoring.Fit(ctx, rules, fold.Train, fit)
	if err != nil {
		return err
	}
	seconds := time.Since(start).Round(time.Millisecond).Seconds()
	h, err := predict(ctx, rules, fold.Test, []Fold{fold}, "", Options{Policy: options.Policy, Fit: fit, Model: m})
	if err != nil {
		return err
	}
	flags, notes, err := h.flagged(ctx)
	if err != nil {
		return err
	}
	for _, note := range notes {
		c.Notes = append(c.Notes, kind.Name+": "+note)
	}

	var pending batch
	cards := make([]Scorecard, len(parts))
	for i, part := range parts {
		cards[i].Metrics = map[string]Estimate{}
		cards[i].request(&pending, "auc", part.AUC(h.Hazards))
		cards[i].request(&pending, "catch_rate", part.CatchRate(Certain(flags)))
		cards[i].request(&pending, "f1", part.F1(Certain(flags)))
		cards[i].request(&pending, "brier", part.Brier(h.Hazards))
		cards[i].request(&pending, "observed_over_expected", part.ObservedOverExpected(h.Hazards))
	}
	own := predictions{name: h.Kind, scores: h.Hazards, hazards: h.Hazards, byFold: []predictor{m.Hazards}}
	h.requestCurveMetrics(&pending, own, &cards[0], h.followUp(Horizon))
	if err := pending.run(ctx, h.Sample, Replicates, options.Seed); err != nil {
		return err
	}
	for i, card := range cards {
		standing := Standing{Kind: kind.Name, Yardstick: kind.Yardstick, FitSeconds: seconds, Metrics: card.Metrics}
		c.Boards[i].Standings = append(c.Boards[i].Standings, standing)
	}
	return nil
}

// rank takes standings in order of simplicity, and leaves them in order of AUC.
func (b *Board) rank() {
	simplestFirst := slices.Clone(b.Standings)
	slices.SortStableFunc(b.Standings, func(x, y Standing) int { return cmp.Compare(y.Metrics["auc"].Value, x.Metrics["auc"].Value) })
	at := slices.IndexFunc(b.Standings, func(s Standing) bool { return !s.Yardstick && !math.IsNaN(s.Metrics["auc"].Value) })
	if at < 0 {
		return
	}
	best := b.Standings[at]
	b.NoBetterThanChance = best.Metrics["auc"].Value < b.luckiestAUC()
	for _, s := range simplestFirst {
		s.Metrics["auc_gap"] = best.Metrics["auc"].Minus(s.Metrics["auc"])
		if b.Recommended == "" && !b.NoBetterThanChance && !s.Yardstick && !s.ClearlyBeaten() {
			b.Best = best.Kind
			b.Recommended = s.Kind
		}
	}
}

// luckiestAUC is what the best of the board's kinds would pass at most once in a hundred times, if they all
// guessed. It takes the Mann-Whitney variance, since resamples understate the luck of a few leavers.
func (b *Board) luckiestAUC() float64 {
	const significance = 0.01
	leavers, others := float64(b.Departures), float64(b.Rows-b.Departures)
	guess := distuv.Normal{Mu: 0.5, Sigma: math.Sqrt((leavers + others + 1) / (12 * leavers * others))}
	return guess.Quantile(1 - significance/float64(len(b.Standings)))
}

// Advice says in a sentence or two which kind to use.
func (b *Board) Advice() string {
	switch {
	case b.NoBetterThanChance:
		return "No better than chance: no kind that was tried tells leavers from the others by more than luck could, so none is recommended."
	case b.Recommended == "":
		return "None of these kinds can be served, so none is recommended."
	case len(b.Standings) == 1:
		return fmt.Sprintf("Recommended: %s. It does better than chance, and there is no other kind to set beside it.", b.Recommended)
	case b.Recommended == b.Best:
		return fmt.Sprintf("Recommended: %s. Of the kinds that were compared and can be served, it ranks students best.", b.Best)
	}
	return fmt.Sprintf("Recommended: %s. It is the simplest kind that the best, %s, does not clearly beat.", b.Recommended, b.Best)
}

// Verdict is a word or two on one of the board's standings, and empty for a kind that is neither beaten nor needed.
func (b *Board) Verdict(s *Standing) string {
	switch {
	case s.Yardstick:
		return "yardstick"
	case b.NoBetterThanChance:
		return "no better than chance"
	case s.Kind == b.Recommended:
		return "recommended"
	case s.Kind == b.Best:
		return "best"
	case s.ClearlyBeaten():
		return "beaten"
	}
	return ""
}
