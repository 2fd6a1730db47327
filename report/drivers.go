package report

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"termrisk/evaluation"
	"termrisk/scoring"
	"termrisk/scoring/model"
	"termrisk/student"
)

// column is one of the model's columns, as it is in the college's rows.
type column struct {
	model.Column
	spread float64 // standard deviation
	rare   bool    // a yes-or-no column that is yes for too few students to show
}

func describeColumns(m *scoring.Model, rows []*student.Row) []column {
	type sums struct {
		mean, squares float64
		students      int
		last          string
	}
	all := make([]sums, len(m.Columns))
	x := make([]float64, len(m.Columns))
	for i, row := range rows {
		m.Encode(x, row)
		for j, value := range x {
			s := &all[j]
			deviation := value - s.mean
			s.mean += deviation / float64(i+1)
			s.squares += deviation * (value - s.mean)
			if value == 1 && s.last != row.Student {
				s.students++
				s.last = row.Student
			}
		}
	}
	columns := make([]column, len(all))
	for j, s := range all {
		columns[j] = column{
			Column: m.Columns[j],
			spread: math.Sqrt(s.squares / float64(len(rows))),
			rare:   m.Columns[j].Binary && s.students < evaluation.SmallestGroup,
		}
	}
	return columns
}

// steadyDepartures is the usual least number of events for judging a model on held-out records.
const steadyDepartures = 100

func (e *evidence) drivers() part {
	p := part{Title: "What goes with leaving?"}
	if isTooFew(e.result.Departures) {
		p.addParagraph("There are too few leavers to say.")
		return p
	}
	if !slices.ContainsFunc(e.importance.Overall, func(fall float64) bool { return fall != 0 }) {
		p.addParagraph("The records give the model nothing to go on but a student's term of study.")
		return p
	}
	if isNoBetterThanChance(e.result) {
		p.addParagraph("The model ranks students no better than chance so far, so what follows may well be noise.")
	} else {
		p.addParagraph("The ranking leans most on %s. These are associations: they show where to look, and not what would happen if something were changed.",
			e.label(e.importance.Inputs[floats.MaxIdx(e.importance.Overall)]))
	}
	if e.result.Departures < steadyDepartures {
		p.addParagraph("This rests on only %s, so another year's records may well put something else first.", plural(e.result.Departures, "departure"))
	}
	if effects := e.effects(); len(effects.Rows) > 0 {
		f := effects.figure(1, ratioAxis(effects.Axis))
		f.Caption = "For a number, the effect of one standard deviation more; for a yes or no, of yes. Above 1 goes with leaving."
		p.Figures = append(p.Figures, f)
	}
	domains := Intervals{Title: "Where the risk comes from", Axis: "Log odds above the average student"}
	for d, domain := range student.Domains {
		if leavers, stayers := e.domains.Leavers[d], e.domains.Stayers[d]; leavers != 0 || stayers != 0 {
			domains.Rows = append(domains.Rows,
				Interval{Name: string(domain) + ": leavers", Value: leavers, High: leavers, Highlight: true},
				Interval{Name: string(domain) + ": stayers", Value: stayers, High: stayers})
		}
	}
	p.Figures = append(p.Figures, domains.figure(0, numberAxis(domains.Axis)))
	p.Tables = []grid{e.importanceTable(), e.correlationTable()}
	return p
}

// effects has the coefficients that are surest not to be zero, largest first.
func (e *evidence) effects() Intervals {
	const mostRows = 14
	chart := Intervals{Title: "How each thing moves the odds of leaving", Axis: "Odds ratio"}
	effects := slices.DeleteFunc(e.model.Effects(), func(effect scoring.Effect) bool {
		otherExit := effect.Outcome != student.Censored && effect.Outcome != student.Left
		return otherExit || effect.Column < 0 || e.columns[effect.Column].Indicator || e.columns[effect.Column].rare
	})
	certainty := func(effect scoring.Effect) float64 {
		if effect.StdError > 0 {
			return math.Abs(effect.Estimate) / effect.StdError
		}
		return math.Abs(effect.Estimate) * e.columns[effect.Column].spread
	}
	slices.SortStableFunc(effects, func(a, b scoring.Effect) int { return cmp.Compare(certainty(b), certainty(a)) })
	for _, effect := range effects[:min(len(effects), mostRows)] {
		if effect.Proportional {
			chart.Title, chart.Axis = "How each thing moves the rate of leaving", "Hazard ratio"
		}
		step := 1.0
		if c := e.columns[effect.Column]; !c.Binary {
			step = c.spread
		}
		ratio := func(slope float64) float64 { return min(max(math.Exp(step*slope), 1/widestRatio), widestRatio) }
		slope := effect.Estimate
		halfWidth := evaluation.Z95 * effect.StdError
		chart.Rows = append(chart.Rows, Interval{
			Name:  e.columnName(e.columns[effect.Column]),
			Value: ratio(slope), Low: ratio(slope - halfWidth), High: ratio(slope + halfWidth),
			Highlight: slope > 0,
		})
	}
	slices.SortStableFunc(chart.Rows, func(a, b Interval) int { return cmp.Compare(b.Value, a.Value) })
	return chart
}

// columnName sets a category's level against the commonest, from which its effect is measured.
func (e *evidence) columnName(c column) string {
	for _, input := range e.model.Inputs {
		if level, isLevel := strings.CutPrefix(c.Name, input.Name+"="); isLevel && input.Name == c.Input {
			return sprintf("%s: %s against %s", e.label(input.Name), quoted(level), quoted(input.Levels[0]))
		}
	}
	return e.label(c.Name)
}

func (e *evidence) importanceTable() grid {
	const mostGroups = 6
	t := grid{Caption: "How much the ranking needs each input", Header: []string{"", "All students"}, Note: "The fall in AUC when that input alone is shuffled among the column's students, within each term and term of study."}
	groups := slices.Clone(e.importance.Groups)
	slices.SortStableFunc(groups, func(a, b evaluation.GroupImportance) int { return b.Students - a.Students })
	if len(groups) > mostGroups {
		groups = groups[:mostGroups]
		t.Note = sprintf("%s The %d largest groups are shown.", t.Note, mostGroups)
	}
	for _, group := range groups {
		t.Header = append(t.Header, group.Group)
	}
	order := make([]int, len(e.importance.Inputs))
	floats.ArgsortStable(slices.Clone(e.importance.Overall), order)
	for _, at := range slices.Backward(order) {
		falls := []float64{e.importance.Overall[at]}
		for _, group := range groups {
			falls = append(falls, group.Falls[at])
		}
		if falls[0] != 0 {
			t.addShaded(e.label(e.importance.Inputs[at]), falls, max(floats.Max(e.importance.Overall), 0.01), 3)
		}
	}
	return t
}

func (e *evidence) correlationTable() grid {
	t := grid{Caption: "How the inputs go together", Header: []string{""}, Note: "Pearson's correlation, over the student-terms that have both."}
	names, correlations := evaluation.Correlations(e.model, e.rows)
	for i, name := range names {
		t.Header = append(t.Header, e.label(name))
		correlations[i][i] = math.NaN()
		t.addShaded(e.label(name), correlations[i], 1, 2)
	}
	return t
}
