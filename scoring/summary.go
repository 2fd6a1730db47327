package scoring

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"termrisk/scoring/model"
	"termrisk/student"
)

// Effect is a coefficient with its meaning in plain words.
type Effect struct {
	model.Coefficient
	Sentence string
}

// Effects lists the coefficients of a model that has any.
func (m *Model) Effects() []Effect {
	readable, ok := m.Learnt.(model.Readable)
	if !ok {
		return nil
	}
	var effects []Effect
	for _, c := range readable.Coefficients(m.Columns) {
		effect := Effect{c, m.meaning(c)}
		if c.Column >= 0 && m.Columns[c.Column].Season {
			effect.Column = -1 // it is part of the baseline
		}
		effects = append(effects, effect)
	}
	return effects
}

func (m *Model) meaning(c model.Coefficient) string {
	if c.Column < 0 {
		return m.baselineMeaning(c)
	}
	column := m.Columns[c.Column]
	if column.Season {
		shift := m.Seasons.Shifts[c.Column-len(m.Columns)+len(m.Seasons.Shifts)]
		return multiplies(m.Seasons.wording(shift), c, 1)
	}
	in := &m.Inputs[slices.IndexFunc(m.Inputs, func(in Input) bool { return in.Name == column.Input })]
	name := m.rules.DisplayName(in.Name)
	change := "a rise of 1 in " + name
	step := 1.0
	switch {
	case column.Indicator:
		change = "having no record of " + name
	case in.Type == student.Category:
		change = fmt.Sprintf("%s %s rather than %s", name, in.Levels[c.Column-in.from+1], in.Levels[0])
	case in.Type == student.Boolean:
		change = "a yes for " + name
	case in.covariate < student.CovariateCount:
		wording := in.covariate.Wording()
		change, step = wording.Change, wording.Step
	default: // a step that shows in two decimals: 100 points of a test score, not one
		for step < 1e12 && math.Abs(c.Estimate*step) < 0.02 && !(c.StdError*step >= 0.02) {
			step *= 10
			change = fmt.Sprintf("a rise of %.0f in %s", step, name)
		}
	}
	return multiplies(change, c, step)
}

// multiplies says what a change, of so many units of a coefficient's column, does.
func multiplies(change string, c model.Coefficient, step float64) string {
	measure := "odds of leaving"
	if c.Proportional {
		measure = "rate of leaving"
	} else if c.Outcome != student.Censored {
		measure = "odds of " + exitWordings[c.Outcome] + " rather than staying"
	}
	if c.OnlyAt != "" {
		measure += " at " + c.OnlyAt
	}
	return fmt.Sprintf("%s multiplies the %s by %.2f", change, measure, math.Exp(c.Estimate*step))
}

var exitWordings = map[student.Outcome]string{student.Left: "leaving", student.Transferred: "transferring", student.Graduated: "graduating"}

func (m *Model) baselineMeaning(c model.Coefficient) string {
	switch {
	case c.Outcome != student.Censored:
		return "the baseline for " + exitWordings[c.Outcome] + " rather than staying"
	case c.Name == model.ShapeName && c.Estimate > 0:
		return "other things equal, the rate of leaving rises from term to term"
	case c.Name == model.ShapeName && c.Estimate < 0:
		return "other things equal, the rate of leaving falls from term to term"
	case c.Name == model.ShapeName:
		return "the rate of leaving is taken to be the same in every term"
	}
	var index int // stays 0 for the unknown index
	_, _ = fmt.Sscanf(c.Name, "term_index %d", &index)
	return fmt.Sprintf("the average student at %s has a chance of leaving of %.1f%%", c.Name, 100*m.Learnt.Hazard(index, m.average(index)))
}

// Notes is what whoever fitted the model should know about the fit.
func (m *Model) Notes() (notes []string) {
	var constant []string
	for _, in := range m.Inputs {
		if len(in.Means) == 0 {
			constant = append(constant, m.rules.DisplayName(in.Name))
		}
	}
	if len(constant) > 0 {
		notes = append(notes, "Dropped as constant or never recorded: "+strings.Join(constant, ", ")+".")
	}
	if !m.Seasons.IsZero() {
		notes = append(notes, "Leaving differs with the time of year, so the model tells seasons apart. To fit without them, set seasons: false.")
	}
	if noted, ok := m.Learnt.(model.Noted); ok {
		notes = append(notes, noted.Notes()...)
	}
	if slices.ContainsFunc(m.private, func(in *Input) bool { return in.attribute >= 0 }) {
		notes = append(notes, "The model uses a private attribute. Whoever reads risk.scores or the console's API can work it out from the hazards, "+
			"so limit access to those, or make the attribute audit_only and fit again.")
	}
	if m.HoldsRows() {
		notes = append(notes, "This model file holds the covariates and attributes of some training rows, without ids. Keep it as you keep student data.")
	}
	if unknown := m.Training.UnknownIndex; unknown > 0 {
		notes = append(notes, fmt.Sprintf("%d rows have an unknown term_index, as their students were already there in the data's first term, "+
			"and share one baseline. To supply it, put term_index on each such student's first enrolment record.", unknown))
	}
	return notes
}
