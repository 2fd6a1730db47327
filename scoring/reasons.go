package scoring

import (
	"cmp"
	"math"
	"slices"

	"termrisk/scoring/model"
	"termrisk/student"
)

const maxReasons = 3

// Reason is a group of inputs that raises a student's risk.
type Reason struct {
	Name  string
	Type  student.ValueType
	Value student.Value // missing for a social reason and for a tie
	// Effect is what the group adds to the log odds, against the average student at this term_index.
	Effect   float64
	Sentence string
}

// Explanation says why a hazard is what it is.
type Explanation struct {
	Reasons []Reason
	// Domains is what each of student.Domains adds to the log odds, against the same average student.
	Domains [len(student.Domains)]float64
}

// inputGroup is the inputs that count as one reason: the covariates of one feed, all social
// attributes, or any other alone.
type inputGroup struct {
	inputs []*Input
	domain int
}

// feed is the feed of a covariate, or FeedCount for an attribute.
func (in *Input) feed() student.Feed {
	if in.covariate < student.CovariateCount {
		return in.covariate.Feed()
	}
	return student.FeedCount
}

func (in *Input) sharesGroupWith(other *Input) bool {
	sameFeed := in.feed() != student.FeedCount && in.feed() == other.feed()
	bothSocial := in.Domain == student.Social && other.Domain == student.Social
	return sameFeed || bothSocial
}

func groupInputs(inputs []Input) []inputGroup {
	var groups []inputGroup
	for i := range inputs {
		in := &inputs[i]
		if in.width() == 0 {
			continue
		}
		at := slices.IndexFunc(groups, func(g inputGroup) bool { return in.sharesGroupWith(g.inputs[0]) })
		if at < 0 {
			at = len(groups)
			groups = append(groups, inputGroup{domain: slices.Index(student.Domains[:], in.Domain)})
		}
		groups[at].inputs = append(groups[at].inputs, in)
	}
	return groups
}

func (m *Model) average(index int) []float64 { return m.Averages[min(index, len(m.Averages)-1)] }

// Explain finds what raises a row's risk most. A group's effect is how far the log odds fall when it
// alone is set to the average, which asks nothing of a model but hazards and is exact for additive ones.
func (s *Scorer) Explain(row *student.Row, wonOnTie bool) (e Explanation) {
	const negligible = 1e-9
	logit := model.Logit(s.Hazard(row))
	average := s.Average(row)
	effectOf := func(inputs ...*Input) float64 {
		copy(s.changed, s.x)
		for _, in := range inputs {
			copy(s.changed[in.from:in.from+in.width()], average[in.from:])
		}
		return logit - model.Logit(s.Learnt.Hazard(row.Index, s.changed))
	}
	type contribution struct {
		*inputGroup
		effect float64
	}
	contributions := make([]contribution, 0, 8)
	for i := range s.inputGroups {
		group := &s.inputGroups[i]
		effect := effectOf(group.inputs...)
		e.Domains[group.domain] += effect
		if effect > negligible {
			contributions = append(contributions, contribution{group, effect})
		}
	}
	if structural, ok := s.Learnt.(model.Structural); ok {
		own, usual := structural.Domains(row.Index, s.x), structural.Domains(row.Index, average)
		for d := range e.Domains {
			e.Domains[d] = own[d] - usual[d]
		}
	}
	slices.SortStableFunc(contributions, func(a, b contribution) int { return cmp.Compare(b.effect, a.effect) })

	// An advisor should not be handed a difference that nobody could notice, unless there is no other.
	const noticeable = 0.05
	for len(contributions) > 1 && contributions[len(contributions)-1].effect < noticeable {
		contributions = contributions[:len(contributions)-1]
	}
	limit := maxReasons
	if wonOnTie {
		limit--
	}
	e.Reasons = make([]Reason, 0, maxReasons)
	for _, c := range contributions[:min(limit, len(contributions))] {
		reason := Reason{Name: string(student.Social), Value: student.NoValue(), Effect: c.effect, Sentence: socialSentence}
		if lead := c.inputs[0]; lead.Domain != student.Social {
			if len(c.inputs) > 1 { // the strongest of a feed's covariates stands for them
				strongest := math.Inf(-1)
				for _, in := range c.inputs {
					if effect := effectOf(in); effect > strongest {
						lead, strongest = in, effect
					}
				}
			}
			reason.Name = lead.Name
			reason.Type = lead.Type
			reason.Value = lead.Value(row)
			reason.Sentence = lead.sentence(reason.Value, average)
		}
		e.Reasons = append(e.Reasons, reason)
	}
	if wonOnTie {
		e.Reasons = append(e.Reasons, Reason{Name: "tie", Value: student.NoValue(), Sentence: tieSentence})
	}
	return e
}
