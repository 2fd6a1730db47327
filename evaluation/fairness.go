package evaluation

import (
	"slices"
)

// Audit is how flags fall on the levels of one field.
type Audit struct {
	Field  string       `json:"field"`
	Label  string       `json:"-"`
	Levels []AuditLevel `json:"levels"`
	// Hidden counts the levels that have no line of their own, but are Pooled.
	Hidden int `json:"hidden_levels"`
}

// AuditLevel is the rows with one value of a field. A gap is its rate less that of everyone else, with an
// interval that allows for all the other gaps that were looked at.
type AuditLevel struct {
	Level    string `json:"level"`
	Students int    `json:"students"`
	// Departures is nil, and what rests on them undefined, if they could give a student's outcome away.
	Departures *int     `json:"departures"`
	FlagRate   Estimate `json:"flag_rate"`
	CatchRate  Estimate `json:"catch_rate"`
	// FalseNegativeRate is the share of departures not flagged in the term of leaving.
	FalseNegativeRate    Estimate `json:"false_negative_rate"`
	FalseNegativeGap     Estimate `json:"false_negative_gap"`
	ObservedOverExpected Estimate `json:"observed_over_expected"`
	F1                   Estimate `json:"f1"`
	FlagGap              Estimate `json:"flag_gap,omitzero"`
}

// audit asks for the fairness tables of each audit-only attribute, and of the groups if there are any.
func (h *HeldOut) audit(pending *batch, flags []bool) []Audit {
	flagged := Certain(flags)
	isFlagged := func(i int32) (event, trial bool) { return flags[i], true }
	isMissed := func(i int32) (event, trial bool) { return !flags[i], h.departed[i] }
	allFlagged, allMissed := h.share(isFlagged), h.share(isMissed)

	audits := []Audit{}
	var gaps gaps
	for _, field := range h.auditedFields() {
		parts, hidden := h.levels(field)
		if len(parts) == 1 && parts[0].Key == NoLevel {
			continue
		}
		withOutcomes, _ := HideSmall(parts, Part[string].outcomes)
		audit := Audit{Field: field.Name, Label: field.Label, Levels: make([]AuditLevel, len(parts)), Hidden: hidden}
		for i, part := range parts {
			level := &audit.Levels[i]
			*level = AuditLevel{
				Level: part.Key, Students: part.Students,
				CatchRate: undefined, FalseNegativeRate: undefined, FalseNegativeGap: undefined, ObservedOverExpected: undefined, F1: undefined,
			}
			pending.into(&level.FlagRate, part.FlagRate(flagged))
			gaps.add(&level.FlagGap, part.share(isFlagged), allFlagged)
			if !slices.Contains(withOutcomes, part) {
				continue
			}
			missed := part.share(isMissed)
			level.Departures = &missed.trials
			level.FalseNegativeRate = wilson(missed.events, missed.trials)
			gaps.add(&level.FalseNegativeGap, missed, allMissed)
			pending.into(&level.CatchRate, part.CatchRate(flagged))
			pending.into(&level.ObservedOverExpected, part.ObservedOverExpected(h.Hazards))
			pending.into(&level.F1, part.F1(flagged))
		}
		audits = append(audits, audit)
	}
	gaps.estimate()
	return audits
}

func (s *Sample) auditedFields() (fields []Field) {
	for at, attribute := range s.Rules.Attributes {
		if attribute.AuditOnly {
			fields = append(fields, attributeField(s.Rules, s.Rows, at))
		}
	}
	return append(fields, Group)
}

// levels pools those that must be hidden, and counts them. Their sum is no secret, and without it a few
// students of a third sex, say, would take all the women out of the audit.
func (s *Sample) levels(field Field) (parts []Part[string], hidden int) {
	small := field.smallLevels(s.Rows, everyRow)
	students := field.countStudents(s.Rows, everyRow)
	if len(small) == len(students) {
		return nil, len(small)
	}
	return Split(s, field.poolSmall(s.Rows, everyRow).Level), len(small)
}
