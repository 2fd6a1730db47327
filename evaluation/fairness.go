package evaluation

import (
	"slices"
	"strings"

	"termrisk/student"
)

// Audit is how flags fall on the levels of one field.
type Audit struct {
	Field  string       `json:"field"`
	Label  string       `json:"-"`
	Levels []AuditLevel `json:"levels"`
	// Hidden counts the levels that have no line of their own, but share the last.
	Hidden int `json:"hidden_levels"`
}

// SmallLevels ends the name of the line that hidden levels share.
const SmallLevels = "(small groups)"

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
		parts := Split(h.Sample, field.Level)
		if len(parts) == 1 && parts[0].Key == NoLevel {
			continue
		}
		parts, hidden := h.mergeSmall(parts)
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

// mergeSmall makes the levels that must be hidden into one, and counts them. Their sum is no secret, and
// without it a few students of a third sex, say, would take all the women out of the audit.
func (s *Sample) mergeSmall(levels []Part[string]) (merged []Part[string], count int) {
	shown, hidden := HideSmall(levels, Part[string].size)
	// One round is not enough where the same few students have been in several small groups.
	for len(shown) > 0 && len(hidden) > 0 {
		count = len(levels) - len(shown)
		shown, hidden = HideSmall(append(shown, s.merge(hidden)), Part[string].size)
	}
	if len(shown) == 0 {
		return nil, len(levels)
	}
	return shown, count
}

// merge names the parts that are large enough to be named.
func (s *Sample) merge(parts []Part[string]) Part[string] {
	var names []string
	isMerged := map[*student.Row]bool{}
	for _, part := range parts {
		if part.Students >= SmallestGroup {
			names = append(names, part.Key)
		}
		for _, row := range part.Rows {
			isMerged[row] = true
		}
	}
	name := strings.Join(append(names, SmallLevels), " + ")
	return Part[string]{name, s.where(func(row *student.Row) bool { return isMerged[row] })}
}
