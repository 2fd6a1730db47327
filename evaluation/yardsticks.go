package evaluation

import (
	"context"
	"errors"
	"fmt"
	"math"

	"termrisk/scoring"
	"termrisk/student"
)

// The yardsticks that a model is set beside.
const (
	Random            = "random"
	LowestGPA         = "lowest_gpa"
	FirstTermSnapshot = "snapshot"
	RefreshedSnapshot = "refreshed_snapshot"
	Oracle            = "oracle"
)

// predictor gives a number for each row.
type predictor func([]*student.Row) []float64

func eachRow(value func(*student.Row) float64) predictor {
	return func(rows []*student.Row) []float64 {
		values := make([]float64, len(rows))
		for i, row := range rows {
			values[i] = value(row)
		}
		return values
	}
}

// predictions is what the model or a yardstick says of the held-out rows.
type predictions struct {
	name    string
	scores  []float64
	hazards []float64   // nil for one that only ranks
	byFold  []predictor // of the hazards
}

// pool gathers each fold's predictions.
func (h *HeldOut) pool(byFold []predictor) []float64 {
	values := make([]float64, len(h.Rows))
	for i, f := range h.folds {
		f.scatter(values, byFold[i](f.Test))
	}
	return values
}

// allPredictions lists the model and then each yardstick that the data allows, with a note on any left out.
func (h *HeldOut) allPredictions(ctx context.Context) (all []predictions, notes []string, err error) {
	var models, rates, gpas []predictor
	anyGPA := false
	for _, f := range h.folds {
		var departures, points, graded float64
		for _, row := range f.Train {
			departures += indicator(row.Outcome.Departed())
			if gpa := row.Covariates[student.GPA]; !math.IsNaN(gpa) {
				points += gpa
				graded++
				anyGPA = true
			}
		}
		models = append(models, f.model.Hazards)
		rates = append(rates, eachRow(func(*student.Row) float64 { return departures / float64(len(f.Train)) }))
		gpas = append(gpas, eachRow(func(row *student.Row) float64 {
			if gpa := row.Covariates[student.GPA]; !math.IsNaN(gpa) {
				return -gpa
			}
			return -points / max(graded, 1)
		}))
	}
	all = []predictions{
		{name: h.Kind, scores: h.Hazards, hazards: h.Hazards, byFold: models},
		{name: Random, scores: make([]float64, len(h.Rows)), hazards: h.pool(rates), byFold: rates},
	}
	if anyGPA {
		all = append(all, predictions{name: LowestGPA, scores: h.pool(gpas)})
	}
	if first, refreshed, err := h.snapshots(ctx); err == nil {
		all = append(all, predictions{name: FirstTermSnapshot, scores: first}, predictions{name: RefreshedSnapshot, scores: refreshed})
	} else {
		notes = append(notes, fmt.Sprintf("The snapshots are left out: %v.", err))
	}
	if oracle, err := h.oracle(); err != nil {
		notes = append(notes, fmt.Sprintf("The oracle is left out: %v.", err))
	} else if oracle.scores != nil {
		all = append(all, oracle)
	}
	return all, notes, ctx.Err()
}

func (h *HeldOut) oracle() (predictions, error) {
	if h.options.Truth == nil {
		return predictions{}, nil
	}
	complete := true
	truth := eachRow(func(row *student.Row) float64 {
		hazard, ok := h.options.Truth[TruthKey{row.Student, row.Term}]
		if !ok {
			complete = false
		}
		return hazard
	})
	truth(h.usable)
	if !complete {
		return predictions{}, errors.New("some rows have no true hazard")
	}
	hazards := truth(h.Rows)
	byFold := make([]predictor, len(h.folds))
	for i := range byFold {
		byFold[i] = truth
	}
	return predictions{name: Oracle, scores: hazards, hazards: hazards, byFold: byFold}, nil
}

// snapshots are the usual attrition classifier: "will this student ever leave?", with whoever has not
// left yet labelled a stayer. It is a logistic regression on what is known at entry and, from the
// second term on, on the first term's record. The refreshed one is given the latest record instead.
func (h *HeldOut) snapshots(ctx context.Context) (first, refreshed []float64, err error) {
	second := map[string]*student.Row{}
	for _, row := range h.usable {
		if row.Continuing && second[row.Student] == nil {
			second[row.Student] = row
		}
	}
	plain := *h.Rules
	plain.NoSeasons = true
	first, refreshed = make([]float64, len(h.Rows)), make([]float64, len(h.Rows))
	for _, f := range h.folds {
		model, err := scoring.Fit(ctx, &plain, snapshotRows(f.Train), scoring.FitOptions{Kind: "logistic"})
		if err != nil {
			return nil, nil, err
		}
		scorer := model.NewScorer()
		score := func(row student.Row) float64 {
			row.Index = 1 + int(indicator(row.Continuing))
			return scorer.Hazard(&row)
		}
		for at, row := range f.Test {
			i := f.places[at]
			refreshed[i] = score(*row)
			if row.Continuing {
				first[i] = score(*second[row.Student])
			} else {
				first[i] = refreshed[i]
			}
		}
	}
	return first, refreshed, nil
}

// snapshotRows copies each student's first two rows, labelled by whether the student departs then or later.
func snapshotRows(rows []*student.Row) (labelled []*student.Row) {
	for to := 0; to < len(rows); {
		from := to
		lastDeparture := -1
		for ; to < len(rows) && rows[to].Student == rows[from].Student; to++ {
			if rows[to].Outcome.Departed() {
				lastDeparture = to
			}
		}
		for i := from; i < min(from+2, to); i++ {
			row := *rows[i]
			row.Index = 1 + i - from
			row.Outcome = student.Stayed
			if i <= lastDeparture {
				row.Outcome = student.Left
			}
			labelled = append(labelled, &row)
		}
	}
	return labelled
}
