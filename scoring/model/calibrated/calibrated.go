// Package calibrated turns any learner's score into a hazard that means what it says. A
// [Model] is a scorer and its calibration. [Platt] fits a slope and baselines to held-out scores,
// [CrossFit] makes such scores first, and [Offset] fits only baselines.
package calibrated

import (
	"context"
	"errors"

	"termrisk/internal/parallel"
	"termrisk/scoring/model"
	"termrisk/scoring/model/linear"
)

// Model is a scorer, then a linear hazard whose only column is the score.
type Model struct {
	Scorer      model.Scorer `json:"scorer"`
	Calibration linear.Model `json:"calibration"`
}

// Blank returns a model that the parameters of a scorer of type S can be read into.
func Blank[S any, P interface {
	*S
	model.Scorer
}]() model.Model {
	return &Model{Scorer: P(new(S))}
}

// Hazard implements model.Model.
func (m *Model) Hazard(index int, x []float64) float64 {
	return m.Calibration.Hazard(index, []float64{m.Scorer.Score(index, x)})
}

// Check implements model.Model.
func (m *Model) Check(columns int) error {
	if m.Scorer == nil {
		return errors.New("it has no scorer")
	}
	if err := m.Scorer.Check(columns); err != nil {
		return err
	}
	return m.Calibration.Check(1)
}

// Notes implements model.Noted.
func (m *Model) Notes() []string {
	if m.Calibration.Slopes[0].Value != 0 {
		return nil
	}
	return []string{"This kind found nothing that tells leavers from stayers among held-out students, so its hazards depend on term_index alone."}
}

// Platt fits a slope and the baselines. Each score must come from a fit that did not see its row's student.
func Platt(ctx context.Context, data *model.Data, scorer model.Scorer, scores []float64) (*Model, error) {
	scored := &model.Data{Columns: []model.Column{{Name: "score"}}, X: scores, Rows: data.Rows, Indexes: data.Indexes, Events: data.Events}
	calibration, err := linear.Logistic(ctx, scored, model.Options{})
	// A score that points the wrong way, or that had no columns to read, differs between students
	// only by their folds. A slope fitted to that noise could be of any size.
	if err == nil && (calibration.Slopes[0].Value < 0 || len(data.Columns) == 0) {
		scored.X = make([]float64, len(scores))
		calibration, err = linear.Logistic(ctx, scored, model.Options{})
	}
	if err != nil {
		return nil, err
	}
	return &Model{scorer, *calibration}, nil
}

// Offset fits only the baselines. It is for scores that are already log odds or, if proportional,
// log rates, from a learner that stopped before it did worse on held-out students.
func Offset(ctx context.Context, data *model.Data, scorer model.Scorer, proportional bool) (*Model, error) {
	calibration, err := linear.Offset(ctx, data, data.Scores(scorer.Score), proportional)
	if err != nil {
		return nil, err
	}
	return &Model{scorer, *calibration}, nil
}

// CrossFit fits a scorer on all the data, and calibrates it on the scores of fits that each left
// some students out.
func CrossFit[S model.Scorer](ctx context.Context, data *model.Data, options model.Options, fit func(*model.Data) (S, error)) (*Model, error) {
	const count = 3
	folds := data.Folds(count, options.Random(0))
	scores := make([]float64, len(data.Rows))
	var whole S
	err := parallel.Try(count+1, func() func(int) error {
		return func(job int) (err error) {
			if job == 0 {
				whole, err = fit(data)
				return err
			}
			fold := job - 1
			training := data.Where(func(i int) bool { return folds[i] != fold })
			scorer, err := fit(data.Subset(training))
			if err != nil {
				return err
			}
			for i := range scores {
				if folds[i] == fold {
					scores[i] = scorer.Score(data.Indexes[i], data.At(i))
				}
			}
			return nil
		}
	})
	if err != nil {
		return nil, err
	}
	m, err := Platt(ctx, data, whole, scores)
	if err != nil {
		return nil, err
	}
	// The whole fit's scores may stand higher or lower than the folds', so it gets its own baselines.
	slope := m.Calibration.Slopes[0]
	scaled := data.Scores(func(index int, x []float64) float64 { return slope.Value * whole.Score(index, x) })
	own, err := linear.Offset(ctx, data, scaled, false)
	if err != nil {
		return nil, err
	}
	m.Calibration.Intercepts = own.Intercepts
	return m, nil
}
