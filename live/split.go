package live

// Split is why a student moved towards a flag or away from one. The first four parts add up to the change
// in hazard, and all five to the change in hazard less threshold. Each is the step from changing one
// more thing, in this order, since a hazard is no sum and the parts have no size of their own.
type Split struct {
	// Corrected is a row that changed within its term: a late or corrected record.
	Corrected float64 `json:"corrected_data"`
	// Behaviour is the new term's covariates, at the old term_index and under the old model.
	Behaviour float64 `json:"new_behaviour"`
	Baseline  float64 `json:"baseline"`
	Model     float64 `json:"new_model"`
	// Threshold is how far the threshold fell.
	Threshold float64 `json:"moved_threshold"`
}

func splitChange(before, after *Score) *Split {
	scorer, s := before.model.NewScorer(), &Split{}
	underOldModel := scorer.Hazard(after.row)
	if before.Term == after.Term {
		s.Corrected = underOldModel - *before.Hazard
	} else {
		row := *after.row
		row.Index = before.row.Index
		atOldIndex := scorer.Hazard(&row)
		s.Behaviour, s.Baseline = atOldIndex-*before.Hazard, underOldModel-atOldIndex
	}
	s.Model = *after.Hazard - underOldModel
	if before.Threshold != nil && after.Threshold != nil {
		s.Threshold = *before.Threshold - *after.Threshold
	}
	return s
}
