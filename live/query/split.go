package query

import (
	"termrisk/scoring/model"
	"termrisk/student"
)

// Split is why a student moved towards a flag or away from one. The first four parts add up to the change
// in hazard, and all five to the change in hazard less threshold. Each is the step from changing one
// more thing, in this order, since a hazard is no sum and the parts have no size of their own.
type Split struct {
	// Corrected is a row that changed within its term: a late or corrected record.
	Corrected float64 `json:"corrected_data"`
	// Behaviour is what a new term's covariates do beyond Baseline, under the old model.
	Behaviour float64 `json:"new_behaviour"`
	// Baseline is how the odds of the average student move from the old term_index and season to the new.
	Baseline float64 `json:"baseline"`
	Model    float64 `json:"new_model"`
	// Threshold is how far the threshold fell.
	Threshold float64 `json:"moved_threshold"`
}

func splitChange(before, after *Score) *Split {
	s := &Split{}
	scorer := before.model.NewScorer()
	underOldModel := scorer.Hazard(after.row)
	if before.Term == after.Term {
		s.Corrected = underOldModel - *before.Hazard
	} else {
		// Not the new row at the old index: no first-term student has grades, so no fit has seen such a row.
		average := func(row *student.Row) float64 {
			return model.Logit(scorer.Learnt.Hazard(row.Index, scorer.Average(row)))
		}
		atOldIndex := model.Sigmoid(model.Logit(underOldModel) - average(after.row) + average(before.row))
		s.Behaviour = atOldIndex - *before.Hazard
		s.Baseline = underOldModel - atOldIndex
	}
	s.Model = *after.Hazard - underOldModel
	if before.Threshold != nil && after.Threshold != nil {
		s.Threshold = *before.Threshold - *after.Threshold
	}
	return s
}
