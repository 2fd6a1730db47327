// Package blend is the kind auto: it cuts the history at several points, tries learners on the terms after each cut, and adds up the
// log odds of those that did best there. A candidate is a learner that is tried, and a [Member] is one
// that got a weight in the [Model].
package blend

import (
	"errors"
	"fmt"
	"strings"

	"termrisk/scoring/model"
	"termrisk/scoring/model/calibrated"
	"termrisk/scoring/model/linear"
	"termrisk/scoring/model/network"
	"termrisk/scoring/model/trees"
)

// Member is one learner of a blend. It has a linear model, a sum of trees, both, or some networks.
type Member struct {
	Name     string           `json:"name"`
	Weight   float64          `json:"weight"`
	Linear   *linear.Model    `json:"linear,omitempty"`
	Trees    *trees.Sum       `json:"trees,omitempty"`
	Networks []network.Single `json:"networks,omitempty"`
}

// score is the member's log odds, but for a constant.
func (m *Member) score(index int, x []float64) (score float64) {
	if m.Linear != nil {
		score += m.Linear.Score(index, x)
	}
	if m.Trees != nil {
		score += m.Trees.Score(index, x)
	}
	for i := range m.Networks {
		score += m.Networks[i].Score(index, x) / float64(len(m.Networks))
	}
	return score
}

func (m *Member) check(columns int) error {
	var problems []error
	if m.Linear != nil {
		problems = append(problems, m.Linear.Check(columns))
	}
	if m.Trees != nil {
		problems = append(problems, m.Trees.Check(columns))
	}
	for i := range m.Networks {
		problems = append(problems, m.Networks[i].Check(columns))
	}
	if len(problems) == 0 {
		return errors.New("a member of its blend is empty")
	}
	return errors.Join(problems...)
}

// Members is a weighted sum of log odds.
type Members []Member

// Score implements model.Scorer.
func (ms *Members) Score(index int, x []float64) (score float64) {
	for i := range *ms {
		score += float64((*ms)[i].Weight * (*ms)[i].score(index, x))
	}
	return score
}

// Check implements model.Scorer.
func (ms *Members) Check(columns int) error {
	if len(*ms) == 0 {
		return errors.New("its blend has no members")
	}
	for i := range *ms {
		if err := (*ms)[i].check(columns); err != nil {
			return err
		}
	}
	return nil
}

// Model is calibrated Members.
type Model struct {
	calibrated.Model
	// Forward is false if the history was too short to hold out its latest terms, and students were held out instead.
	Forward bool `json:"chosen_forward"`
}

// Blank returns a model that a file's parameters can be read into.
func Blank() model.Model { return &Model{Model: calibrated.Model{Scorer: &Members{}}} }

// Notes implements model.Noted.
func (m *Model) Notes() []string {
	var shares []string
	for _, member := range *m.Scorer.(*Members) {
		shares = append(shares, fmt.Sprintf("%.0f%% %s", 100*member.Weight, member.Name))
	}
	how := "how well each learner foresaw the later training terms"
	if !m.Forward {
		how = "held-out students, as the history is too short to hold out terms"
	}
	return []string{"The blend, chosen on " + how + ": " + strings.Join(shares, ", ") + "."}
}
