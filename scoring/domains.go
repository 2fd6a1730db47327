package scoring

import (
	"slices"

	"termrisk/scoring/model"
	"termrisk/student"
)

// DomainEffects is what each of student.Domains adds to the log odds, against the average student.
type DomainEffects = [len(student.Domains)]float64

// Domains finds how far a row's log odds fall when each domain alone is set to the average. It tells of
// private attributes, so it is for means over many students: see PublicDomains.
func (s *Scorer) Domains(row *student.Row) (effects DomainEffects) {
	s.Encode(s.x, row)
	average := s.Average(row)
	if structural, ok := s.Learnt.(model.Structural); ok {
		own, usual := structural.Domains(row.Index, s.x), structural.Domains(row.Index, average)
		for d := range effects {
			effects[d] = own[d] - usual[d]
		}
		return effects
	}
	logit := s.logit(row.Index, s.x)
	for d, domain := range student.Domains {
		copy(s.changed, s.x)
		for i := range s.Inputs {
			if in := &s.Inputs[i]; in.Domain == domain {
				copy(in.of(s.changed), in.of(average))
			}
		}
		if !slices.Equal(s.changed, s.x) {
			effects[d] = logit - s.logit(row.Index, s.changed)
		}
	}
	return effects
}

// PublicDomains is nil if the model has a private attribute. To hide its domain alone would not do,
// since the others could be subtracted from the hazard.
func (s *Scorer) PublicDomains(row *student.Row) *DomainEffects {
	if len(s.private) > 0 {
		return nil
	}
	return new(s.Domains(row))
}

func (s *Scorer) logit(index int, x []float64) float64 { return model.Logit(s.Learnt.Hazard(index, x)) }
