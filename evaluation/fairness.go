package evaluation

import "math"

// Audit is how flags fall on the levels of one field.
type Audit struct {
	Field  string       `json:"field"`
	Levels []AuditLevel `json:"levels"`
	// Hidden counts the levels left out for having fewer than SmallestGroup students.
	Hidden int `json:"hidden_levels"`
}

// AuditLevel is the rows with one value of a field.
type AuditLevel struct {
	Level      string   `json:"level"`
	Students   int      `json:"students"`
	Departures int      `json:"departures"`
	FlagRate   Estimate `json:"flag_rate"`
	CatchRate  Estimate `json:"catch_rate"`
	// FalseNegativeRate is the share of departures not flagged in the term of leaving.
	FalseNegativeRate Estimate `json:"false_negative_rate"`
	// FalseNegativeGap is that, less the rate of everyone else. It is undefined if they are too few to show.
	FalseNegativeGap     Estimate `json:"false_negative_gap"`
	ObservedOverExpected Estimate `json:"observed_over_expected"`
	F1                   Estimate `json:"f1"`
}

// audit asks for the fairness tables of each audit-only attribute, and of the groups if there are any.
func (h *HeldOut) audit(pending *batch, flags []bool) []Audit {
	var fields []Field
	for at, attribute := range h.Rules.Attributes {
		if attribute.AuditOnly {
			fields = append(fields, attributeField(h.Rules, h.Rows, at))
		}
	}
	audits := []Audit{}
	departures := h.Departures()
	missed := h.missed(flags)
	for _, field := range append(fields, Group) {
		parts := Split(h.Sample, field.Level)
		if len(parts) == 1 && parts[0].Key == NoLevel {
			continue
		}
		audit := Audit{Field: field.Name, Levels: make([]AuditLevel, 0, len(parts))}
		for _, part := range parts {
			if part.Students < SmallestGroup {
				audit.Hidden++
				continue
			}
			audit.Levels = append(audit.Levels, AuditLevel{Level: part.Key, Students: part.Students, Departures: part.Departures()})
			level := &audit.Levels[len(audit.Levels)-1]
			pending.into(&level.FlagRate, part.FlagRate(flags))
			pending.into(&level.CatchRate, part.CatchRate(flags))
			pending.into(&level.ObservedOverExpected, part.ObservedOverExpected(h.Hazards))
			pending.into(&level.F1, part.F1(flags))
			own := part.Departures()
			ownMissed := part.missed(flags)
			level.FalseNegativeRate = wilson(ownMissed, own)
			level.FalseNegativeGap = Estimate{Value: math.NaN(), Low: math.NaN(), High: math.NaN()}
			if h.Students-part.Students >= SmallestGroup {
				level.FalseNegativeGap = newcombe(level.FalseNegativeRate, wilson(missed-ownMissed, departures-own))
			}
		}
		audits = append(audits, audit)
	}
	return audits
}

func (s *Sample) missed(flags []bool) (count int) {
	for _, i := range s.places {
		if s.departed[i] && !flags[i] {
			count++
		}
	}
	return count
}

// newcombe is the difference of two proportions, with the interval that combines their Wilson intervals.
// A bootstrap would call a small group's gap certain whenever all its few leavers were missed.
func newcombe(a, b Estimate) Estimate {
	gap := a.Value - b.Value
	return Estimate{Value: gap, Low: gap - math.Hypot(a.Value-a.Low, b.High-b.Value), High: gap + math.Hypot(a.High-a.Value, b.Value-b.Low)}
}
