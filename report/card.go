package report

import (
	"slices"
	"strings"

	"termrisk/evaluation"
)

func (e *evidence) card() part {
	training := e.model.Training
	var inputs, audited []string
	for _, input := range e.model.Inputs {
		if len(input.Means) > 0 || input.Indicator {
			inputs = append(inputs, sprintf("%s (%s)", e.label(input.Name), input.Domain))
		}
	}
	for _, attribute := range e.table.Rules.Attributes {
		if attribute.AuditOnly {
			audited = append(audited, e.label(attribute.Name))
		}
	}
	facts := [][2]string{
		{"Model", e.model.ID},
		{"Purpose", "To rank enrolled students, at the start of a term, by their chance of leaving in it, so that advisors can offer help."},
		{"Not for", "Admission, aid, discipline or any other decision against a student. A flag is an association, not a cause or a verdict."},
		{"Fitted on", sprintf("%d student-terms from %s to %s, with %s.", training.Rows, training.From, training.Through, plural(training.Departures, "departure"))},
		{"Inputs", strings.Join(append([]string{"Term of study"}, inputs...), ", ") + ". All as known when the term starts."},
		{"Never inputs", strings.Join(audited, ", ")},
		{"Flags go to", workload(e.result)},
		{"Tested by", e.result.Design},
	}
	facts = append(facts, e.measures()...)
	facts = append(facts, [][2]string{
		{"Limits", "Reaching a student is not keeping them: nothing here measures whether advice works. Once it does, flagged students will leave less often than predicted. " +
			"Fit and test again each year."},
		{"Notes", strings.Join(slices.Concat(e.modelNotes(), e.result.Notes), " ")},
	}...)
	isEmpty := func(fact [2]string) bool { return fact[1] == "" }
	return part{Title: "Model card", Facts: slices.DeleteFunc(facts, isEmpty)}
}

func (e *evidence) measures() [][2]string {
	if isTooFew(e.result.Departures) {
		return [][2]string{{"Measures", "None, as too few students have left."}}
	}
	m := e.modelScorecard().Metrics
	return [][2]string{
		{"Ranking", sprintf("AUC %s; C-index %s.", withInterval(m["auc"], threePlaces), withInterval(m["c_index"], threePlaces))},
		{"Chances", sprintf("Brier score %s, against %s for one rate for all; integrated Brier score %s.",
			decimal(m["brier"].Value, 4), decimal(e.result.Find(evaluation.Random).Metrics["brier"].Value, 4), decimal(m["integrated_brier"].Value, 4))},
		{"Flags", sprintf("Accuracy %s, specificity %s, F1 %s.", percent(m["accuracy"].Value), percent(m["specificity"].Value), twoPlaces(m["f1"].Value))},
	}
}

// modelNotes leaves out any note that names a value held by too few students.
func (e *evidence) modelNotes() []string {
	return slices.DeleteFunc(e.model.Notes(), func(note string) bool {
		return slices.ContainsFunc(e.columns, func(c column) bool { return c.rare && strings.Contains(note, c.Name) })
	})
}
