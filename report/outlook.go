package report

import "termrisk/evaluation"

func (e *evidence) outlook() part {
	p := part{Title: "What lies ahead?"}
	if e.forecastErr != nil {
		p.addParagraph("There is no forecast: %v.", e.forecastErr)
		return p
	}
	terms := e.forecast.Terms
	groups, all := e.forecast.Totals(evaluation.Group)
	p.addParagraph("These are the expected numbers for the %d students enrolled in %s, if the past is a guide. Those who neither leave nor remain have graduated. "+
		"New entrants, and former students who come back, are not counted.", all.Students, terms[0])
	t := grid{Caption: "Expected departures and headcount", Header: []string{"Group", "Enrolled"}}
	for _, term := range terms {
		t.Header = append(t.Header, "Leave in "+term, "Remain after")
	}
	if len(groups) == 1 {
		groups = nil
	}
	all.Level = "All students"
	hidden := 0
	for _, o := range append(groups, all) {
		if o.Students < evaluation.SmallestGroup {
			hidden++
			continue
		}
		row := []string{o.Level, sprintf("%d", o.Students)}
		for ahead := range terms {
			row = append(row, decimal(o.Departs[ahead], 0), decimal(o.Headcount(ahead+1), 0))
		}
		t.add(row...)
	}
	t.Note = hiddenNote(hidden)
	p.Tables = []grid{t}
	return p
}
