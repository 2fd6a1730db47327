package report

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"termrisk/evaluation"
	"termrisk/internal/output"
)

// measure is one of the two ways in which flags can fall unevenly.
type measure struct {
	who, what string // as in "students are flagged"
	question  string
	of        func(evaluation.AuditLevel) (rate float64, gap evaluation.Estimate)
}

var (
	flagged = measure{"students", "flagged", "Who is flagged more often?", func(l evaluation.AuditLevel) (float64, evaluation.Estimate) {
		return l.FlagRate.Value, l.FlagGap
	}}
	missed = measure{"leavers", "missed", "Whose leavers are missed more often?", func(l evaluation.AuditLevel) (float64, evaluation.Estimate) {
		return l.FalseNegativeRate.Value, l.FalseNegativeGap
	}}
)

// comparison is a level beside everyone else.
type comparison struct {
	field, level string
	rate         float64
	gap          evaluation.Estimate
}

func (c comparison) isClear() bool { return c.gap.Low > 0 || c.gap.High < 0 }

// clearExcess is the gap of a level that is clearly above the rest, and otherwise 0.
func (c comparison) clearExcess() float64 {
	if c.gap.Low > 0 {
		return c.gap.Value
	}
	return 0
}

// compare lists the levels that have a gap: those clearly above the rest, widest first, and then the others, clearest first.
func (m measure) compare(audit evaluation.Audit) (all []comparison) {
	for _, level := range audit.Levels {
		if rate, gap := m.of(level); !math.IsNaN(gap.Value) {
			all = append(all, comparison{audit.Label, level.Level, rate, gap})
		}
	}
	slices.SortStableFunc(all, func(a, b comparison) int {
		return cmp.Or(cmp.Compare(b.clearExcess(), a.clearExcess()), cmp.Compare(max(b.gap.Low, -b.gap.High), max(a.gap.Low, -a.gap.High)))
	})
	return all
}

func (c comparison) String() string {
	format := percent
	if math.Abs(c.gap.Value) < 0.02 {
		format = finePercent
	}
	condition := sprintf("if their %s is %s", c.field, quoted(c.level))
	if c.level == evaluation.NoLevel {
		condition = sprintf("if their %s is not on record", c.field)
	}
	return sprintf("%s (%s against %s)", condition, format(c.rate), format(c.rate-c.gap.Value))
}

// answer names each field's first gap, if it is clear.
func (m measure) answer(audits []evaluation.Audit) string {
	var more, less []string
	levels, compared := 0, 0
	for _, audit := range audits {
		all := m.compare(audit)
		levels += len(audit.Levels)
		compared += len(all)
		switch {
		case len(all) == 0:
		case all[0].gap.Low > 0:
			more = append(more, all[0].String())
		case all[0].gap.High < 0:
			less = append(less, all[0].String())
		}
	}
	var sentences []string
	if len(more) > 0 {
		sentences = append(sentences, sprintf("%s are %s more often than the rest %s.", capital(m.who), m.what, output.Series(more, "and")))
	}
	if len(less) > 0 {
		sentences = append(sentences, sprintf("%s are %s less often than the rest %s.", capital(m.who), m.what, output.Series(less, "and")))
	}
	switch {
	case compared == 0:
		return sprintf("There are too few %s to say whether they are %s more often in some groups.", m.who, m.what)
	case len(sentences) == 0:
		sentences = append(sentences, sprintf("No group's %s are clearly %s more often than the rest.", m.who, m.what))
	}
	if 10*(levels-compared) > levels {
		sentences = append(sentences, sprintf("In %d of the %d groups there are too few %s to tell.", levels-compared, levels, m.who))
	}
	return strings.Join(sentences, " ")
}

func hasGroups(r *evaluation.Result) bool {
	return slices.ContainsFunc(r.Fairness, func(audit evaluation.Audit) bool { return len(audit.Levels) > 1 })
}

func fairnessAnswer(r *evaluation.Result) string {
	if !hasGroups(r) {
		return "Fairness could not be checked, as the records have no groups or audit attributes large enough to compare."
	}
	return flagged.answer(r.Fairness) + " " + missed.answer(r.Fairness)
}

func (e *evidence) fairness() part {
	p := part{Title: "Is it fair?"}
	if !hasGroups(e.result) {
		p.addParagraph("%s", fairnessAnswer(e.result))
		return p
	}
	audits := e.result.Fairness
	for _, m := range []measure{flagged, missed} {
		p.addParagraph("%s", m.answer(audits))
		p.Figures = append(p.Figures, m.chart(audits)...)
	}
	calibration := ""
	if slices.ContainsFunc(audits, showsOutcomes) {
		calibration = "Where the tables show about 100 left per 100 expected, the chances are right for that group. "
	}
	p.addParagraph("A leaver is missed if they had no flag in the term they left. A gap is not in itself unfair: one threshold for all flags more of a group that leaves more often, "+
		"and misses more leavers in a group that seldom does. %sAudit attributes are never given to the model.", calibration)
	p.addParagraph("The ranges of the gaps are wider than the others on this page. They allow for the number of groups compared, and for the same student counting in several terms, " +
		"so that fewer than one report in twenty names a gap that is only chance.")
	for _, audit := range audits {
		p.Tables = append(p.Tables, auditGrid(audit))
	}
	return p
}

// chart is empty if no level could be compared.
func (m measure) chart(audits []evaluation.Audit) []figure {
	const mostOfAField = 8
	chart := Intervals{Title: m.question, Axis: "Points more than the rest"}
	caption := "A gap is clear, and orange, if its range does not cross zero."
	for _, audit := range audits {
		all := m.compare(audit)
		if len(all) > mostOfAField {
			caption += sprintf(" By %s, the %d clearest of %d are shown.", audit.Label, mostOfAField, len(all))
			all = all[:mostOfAField]
		}
		slices.SortStableFunc(all, func(a, b comparison) int { return cmp.Compare(b.gap.Value, a.gap.Value) })
		for _, c := range all {
			chart.Rows = append(chart.Rows, Interval{
				Name:  c.field + ": " + quoted(c.level),
				Value: 100 * c.gap.Value, Low: 100 * c.gap.Low, High: 100 * c.gap.High,
				Highlight: c.isClear(),
			})
		}
	}
	if len(chart.Rows) == 0 {
		return nil
	}
	f := chart.figure(0, numberAxis(chart.Axis))
	f.Caption = caption
	return []figure{f}
}

func showsOutcomes(audit evaluation.Audit) bool {
	return slices.ContainsFunc(audit.Levels, func(l evaluation.AuditLevel) bool { return l.Departures != nil })
}

func auditGrid(audit evaluation.Audit) grid {
	t := grid{Caption: "By " + audit.Label, Header: []string{"", "Students", "Flagged"}}
	lacksOutcomes := func(l evaluation.AuditLevel) bool { return l.Departures == nil }
	if showsOutcomes(audit) {
		t.Header = append(t.Header, "Departures", "Leavers reached", "Missed that term", "Gap, in points", "Left per 100 expected", "F1")
	}
	for _, l := range audit.Levels {
		departures := undefined
		if l.Departures != nil {
			departures = sprintf("%d", *l.Departures)
		}
		row := []string{
			l.Level, sprintf("%d", l.Students), percent(l.FlagRate.Value),
			departures, percent(l.CatchRate.Value), percent(l.FalseNegativeRate.Value), withInterval(l.FalseNegativeGap, points),
			withInterval(l.ObservedOverExpected, perHundred), twoPlaces(l.F1.Value),
		}
		t.add(row[:len(t.Header)]...)
	}
	if audit.Hidden > 0 {
		t.Note = sprintf("So that no group of under %d students is shown or follows by subtraction, %d groups have no line of their own. ", evaluation.SmallestGroup, audit.Hidden)
	}
	if slices.ContainsFunc(audit.Levels, lacksOutcomes) {
		t.Note += sprintf("Nothing is said of leavers where fewer than %d left or stayed, or where such a group would follow by subtraction.", evaluation.SmallestGroup)
	}
	return t
}
