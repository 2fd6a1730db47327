package scoring

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"termrisk/scoring/model"
	"termrisk/student"
)

// FitOptions chooses how to fit.
type FitOptions struct {
	Kind string
	model.Options
}

// FitTable fits on a table's rows up to and with a term, unless the data would mislead.
func FitTable(ctx context.Context, table *student.Table, through int, options FitOptions) (*Model, error) {
	if err := errors.Join(table.CheckGraduates(), table.CheckDates(through)); err != nil {
		return nil, err
	}
	return Fit(ctx, table.Rules, table.ToFit(through), options)
}

// Fit fits on the given rows, which must be uncensored and in table order.
func Fit(ctx context.Context, rules *student.Rules, rows []*student.Row, options FitOptions) (*Model, error) {
	kind, err := FindKind(options.Kind)
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, errors.New("no row has a known outcome: a term's rows are censored until the next term has rows and is past its census")
	}
	m := &Model{Description: Description{
		Kind: kind.Name, Configured: configured(rules), GradeTop: rules.Scale.Top(),
		Training: summarise(rules, rows), Inputs: InputsOf(rules, kind.covariates(rules)),
	}}
	if t := m.Training; t.Departures == 0 || t.Departures == t.Rows {
		return nil, fmt.Errorf("%d of the %d rows with a known outcome are departures; fitting needs both leavers and stayers", t.Departures, t.Rows)
	}
	if leavers := countLeavers(rows, minLeavers); leavers < minLeavers && kind.Name != DefaultKind {
		return nil, fmt.Errorf("%[2]s needs %[3]d students who have departed, and the data has %[1]d; %[4]s works with fewer", leavers, kind.Name, minLeavers, DefaultKind)
	}
	if err := learnEncoding(m.Inputs, rows); err != nil {
		return nil, err
	}
	learnLeanings(m.Inputs, rows)
	if !rules.NoSeasons {
		m.Seasons = learnSeasons(rules.Calendar, rows)
	}
	m.bind(rules)

	data := m.Data(rows)
	m.Averages = averages(data)
	if m.Learnt, err = kind.fit(ctx, data, options.Options); err != nil {
		return nil, fmt.Errorf("fitting %s: %w", kind.Name, err)
	}
	return m, m.identify()
}

// minLeavers lets a learner hold some leavers out and still have others to learn from.
const minLeavers = 10

// countLeavers counts the students who departed, as far as enough.
func countLeavers(rows []*student.Row, enough int) int {
	leavers := map[string]bool{}
	for i := 0; i < len(rows) && len(leavers) < enough; i++ {
		if rows[i].Outcome.Departed() {
			leavers[rows[i].Student] = true
		}
	}
	return len(leavers)
}

// Data encodes rows as the model does.
func (m *Model) Data(rows []*student.Row) *model.Data {
	return model.NewData(m.Columns, rows, func(x []float64, i int) { m.Encode(x, rows[i]) })
}

func summarise(rules *student.Rules, rows []*student.Row) Training {
	t := Training{Rows: len(rows), Coverage: map[string]float64{}, Loads: usualLoads(rules, rows)}
	first := rows[0].Term
	last := rows[0].Term
	coverage := Coverage{}
	for _, row := range rows {
		first, last = min(first, row.Term), max(last, row.Term)
		coverage.Add(row)
		if row.Outcome.Departed() {
			t.Departures++
		}
		if row.Index == 0 {
			t.UnknownIndex++
		}
	}
	t.From = rules.Calendar.Terms[first].ID
	t.Through = rules.Calendar.Terms[last].ID
	for _, feed := range student.FeedsWithCovariates() {
		t.Coverage[feed.String()] = coverage.Share(feed)
	}
	return t
}

// averages finds the mean row at each term_index. An index with few rows takes the mean of the one
// before, or of all rows: a mean of two students is noise, and their data.
func averages(data *model.Data) [][]float64 {
	const enoughRows = 10
	var sums [][]float64
	var counts []float64
	fallback := make([]float64, len(data.Columns))
	for i, index := range data.Indexes {
		for index >= len(sums) {
			sums = append(sums, make([]float64, len(data.Columns)))
			counts = append(counts, 0)
		}
		floats.Add(sums[index], data.At(i))
		floats.Add(fallback, data.At(i))
		counts[index]++
	}
	floats.Scale(1/float64(len(data.Rows)), fallback)
	for index := range sums {
		if counts[index] < enoughRows {
			sums[index] = slices.Clone(fallback)
			continue
		}
		floats.Scale(1/counts[index], sums[index])
		if index > 0 {
			fallback = sums[index]
		}
	}
	return sums
}
