package scoring

import (
	"cmp"
	"math"
	"slices"

	"termrisk/scoring/model"
	"termrisk/student"
)

const maxReasons = 3

// Reason is one thing that raises a student's risk.
type Reason struct {
	Name  string
	Type  student.ValueType
	Value student.Value // missing for a social reason and for a tie
	// Effect is what the thing adds to the log odds, against the average student at this term_index.
	Effect   float64
	Sentence string
}

// Explanation says why a hazard is what it is.
type Explanation struct {
	Reasons []Reason
	// Domains is what each of student.Domains adds to the log odds, against the same average student.
	Domains [len(student.Domains)]float64
}

// thing is the inputs that count as one reason: the covariates of one feed, all social attributes, or any other alone.
type thing struct {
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

func thingsOf(inputs []Input) []thing {
	var things []thing
	for i := range inputs {
		in := &inputs[i]
		if in.width() == 0 {
			continue
		}
		at := slices.IndexFunc(things, func(t thing) bool {
			first := t.inputs[0]
			return in.feed() != student.FeedCount && in.feed() == first.feed() || in.Domain == student.Social && first.Domain == student.Social
		})
		if at < 0 {
			at, things = len(things), append(things, thing{domain: slices.Index(student.Domains[:], in.Domain)})
		}
		things[at].inputs = append(things[at].inputs, in)
	}
	return things
}

func (m *Model) average(index int) []float64 { return m.Averages[min(index, len(m.Averages)-1)] }

// Explain finds what raises a row's risk most. A thing's effect is how far the log odds fall when it
// alone is set to the average, which asks nothing of a model but hazards and is exact for additive ones.
func (s *Scorer) Explain(row *student.Row, wonOnTie bool) (e Explanation) {
	const negligible = 1e-9
	logit, average := model.Logit(s.Hazard(row)), s.average(row.Index)
	effectOf := func(inputs ...*Input) float64 {
		copy(s.changed, s.x)
		for _, in := range inputs {
			copy(s.changed[in.from:in.from+in.width()], average[in.from:])
		}
		return logit - model.Logit(s.Learnt.Hazard(row.Index, s.changed))
	}
	type raiser struct {
		*thing
		effect float64
	}
	raisers := make([]raiser, 0, 8)
	for i := range s.things {
		t := &s.things[i]
		effect := effectOf(t.inputs...)
		e.Domains[t.domain] += effect
		if effect > negligible {
			raisers = append(raisers, raiser{t, effect})
		}
	}
	if structural, ok := s.Learnt.(model.Structural); ok {
		own, usual := structural.Domains(row.Index, s.x), structural.Domains(row.Index, average)
		for d := range e.Domains {
			e.Domains[d] = own[d] - usual[d]
		}
	}
	slices.SortStableFunc(raisers, func(a, b raiser) int { return cmp.Compare(b.effect, a.effect) })

	// An advisor should not be handed a difference that nobody could notice, unless there is no other.
	const noticeable = 0.05
	for len(raisers) > 1 && raisers[len(raisers)-1].effect < noticeable {
		raisers = raisers[:len(raisers)-1]
	}
	room := maxReasons
	if wonOnTie {
		room--
	}
	e.Reasons = make([]Reason, 0, maxReasons)
	for _, r := range raisers[:min(room, len(raisers))] {
		reason := Reason{Name: string(student.Social), Value: student.NoValue(), Effect: r.effect, Sentence: socialSentence}
		if lead := r.inputs[0]; lead.Domain != student.Social {
			if len(r.inputs) > 1 { // the strongest of a feed's covariates speaks for them
				strongest := math.Inf(-1)
				for _, in := range r.inputs {
					if effect := effectOf(in); effect > strongest {
						lead, strongest = in, effect
					}
				}
			}
			reason.Name, reason.Type, reason.Value = lead.Name, lead.Type, lead.Value(row)
			reason.Sentence = lead.sentence(reason.Value, average)
		}
		e.Reasons = append(e.Reasons, reason)
	}
	if wonOnTie {
		e.Reasons = append(e.Reasons, Reason{Name: "tie", Value: student.NoValue(), Sentence: tieSentence})
	}
	return e
}
