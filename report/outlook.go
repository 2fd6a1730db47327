package report

import (
	"context"
	"errors"
	"math"
	"strings"

	"termrisk/evaluation"
	"termrisk/scoring"
	"termrisk/student"
)

// forecast is what lies ahead for the newest roster.
type forecast struct {
	terms    []string
	groups   []evaluation.Outlook
	everyone evaluation.Outlook
	departed int // in the first term, as far as the records go
}

func (e *evidence) gatherForecast(ctx context.Context, options scoring.FitOptions) error {
	f, err := evaluation.NewForecast(e.table, student.NoTerm, evaluation.ForecastTerms, func(table *student.Table, through int) (*scoring.Model, error) {
		if table.Rules.Calendar.Find(e.model.Training.Through) <= through {
			return e.model, nil
		}
		options.Kind = e.model.Kind
		return scoring.FitTable(ctx, table, through, options)
	})
	if err != nil {
		return err
	}
	if f.NoFinishes != nil {
		return f.NoFinishes
	}
	if len(f.Roster) < evaluation.SmallestGroup {
		return errors.New("too few students are enrolled in " + f.Terms[0])
	}
	e.forecast.terms = f.Terms
	term := f.Roster[0].Term
	e.forecast.departed = len(e.table.Select(func(row *student.Row) bool { return row.Term == term && row.Outcome.Departed() }))
	e.forecast.groups, e.forecast.everyone = f.Totals(evaluation.Group)
	return nil
}

func (e *evidence) outlookTiles() []tile {
	if e.forecastErr != nil {
		return nil
	}
	all := e.forecast.everyone
	return []tile{{heads(all.Terms[0].Departs.Value), sprintf("of the %d students in %s are expected to depart that term", all.Students, e.forecast.terms[0])}}
}

func (e *evidence) outlook() part {
	p := part{Title: "What lies ahead?"}
	if e.forecastErr != nil {
		p.addParagraph("There is no forecast: %v.", e.forecastErr)
		return p
	}
	f := e.forecast
	if last := e.table.Rules.Calendar.Terms[e.table.LastSettled].ID; last != f.terms[0] {
		p.addParagraph("Everyone had finished or left by the end of %s, so this is the forecast as it stood in %s.", last, f.terms[0])
		if min(f.departed, f.everyone.Students-f.departed) >= evaluation.SmallestGroup {
			p.addParagraph("It expected %s to depart in that term, and %d did.", heads(f.everyone.Terms[0].Departs.Value), f.departed)
		}
	}
	end := f.everyone.Terms[len(f.terms)-1].Enrolled
	p.addParagraph("Of the %d students who started %s, %s are expected to be enrolled %s later, counting those who stop out and come back. "+
		"New entrants, and students who are away now, come on top of that.", f.everyone.Students, f.terms[0], withInterval(end, heads), plural(len(f.terms), "term"))
	if math.IsNaN(end.Low) {
		p.addParagraph("A number with no range has not been tried on enough earlier terms to say how far out it may be.")
	} else {
		p.addParagraph("The ranges allow for chance, and for how far the same forecast was out in earlier terms. They cannot foresee a change of policy.")
	}
	p.Tables = []grid{f.flowGrid()}
	if len(f.groups) > 1 {
		p.Tables = append(p.Tables, f.groupGrid())
	}
	return p
}

func heads(count float64) string { return decimal(count, 0) }

func (f forecast) flowGrid() grid {
	t := grid{Caption: "Expected numbers, term by term", Header: []string{"Term", "Enrolled", "Depart", "Graduate", "Go on leave", "Come back", "Enrolled next term"}}
	for ahead, term := range f.everyone.Terms {
		t.add(f.terms[ahead], heads(term.EnrolledAtStart), withInterval(term.Departs, heads), withInterval(term.Finishes, heads),
			heads(term.Pauses), heads(term.Returns), withInterval(term.Enrolled, heads))
	}
	return t
}

func (f forecast) groupGrid() grid {
	t := grid{Caption: "Expected headcount by group", Header: []string{"Group", "Enrolled in " + f.terms[0]}}
	for _, term := range f.terms {
		t.Header = append(t.Header, "After "+term)
	}
	for _, group := range f.groups {
		row := []string{group.Level, sprintf("%d", group.Students)}
		for _, term := range group.Terms {
			row = append(row, withInterval(term.Enrolled, heads))
		}
		t.add(row...)
		if strings.HasSuffix(group.Level, evaluation.Pooled) {
			t.Note = sprintf("Groups of under %d students are counted together, with the next smallest if they would still be so few.", evaluation.SmallestGroup)
		}
	}
	return t
}
