package report

import (
	"slices"

	"termrisk/evaluation"
)

const studentsTerm = "Student's term of study"

func (e *evidence) timing() part {
	p := part{Title: "When do students leave?"}
	if e.lifeErr != nil {
		p.addParagraph("There is no life table: %v.", e.lifeErr)
		return p
	}
	last := e.lastLine()
	p.addParagraph("Leaving means withdrawing, transferring or not enrolling for the next term. Each cohort counts only for the terms it has been seen, which gives %s gone by term %d. "+
		"The usual count of leavers over headcount gives %s, as it takes everyone who has not left yet for a stayer.",
		percent(last.DepartureRate()), last.Index, percent(last.Naive))

	groups := slices.Clone(e.lifeGroups)
	slices.SortStableFunc(groups, func(a, b evaluation.LifeTable) int { return b.Students - a.Students })
	note := ""
	if len(groups) > len(palette) {
		groups = groups[:len(palette)]
		note = sprintf(" The %d largest groups are shown.", len(palette))
	}
	var hazards, survivals []series
	for i, life := range append([]evaluation.LifeTable{e.life}, groups...) {
		hazard := series{name: "All students", colour: darkGrey, bold: true}
		if i > 0 {
			hazard = series{name: life.Level, colour: palette[i-1]}
		}
		survival := hazard
		for _, line := range life.Lines {
			hazard.add(float64(line.Index), line.Hazard)
			if i == 0 {
				survival.addRange(float64(line.Index), line.Survival.Value, line.Survival.Low, line.Survival.High)
			} else {
				survival.add(float64(line.Index), line.Survival.Value)
			}
		}
		hazards = append(hazards, hazard)
		survivals = append(survivals, survival)
	}
	surviving := percentAxis("Have not left")
	surviving.fromZero = false
	p.Figures = []figure{
		lineChart("Chance of leaving in each term", "The hazard, among those enrolled at the term's start."+note, wholeAxis(studentsTerm), percentAxis("Leave"), hazards...),
		lineChart("Share who have not left", "Survival, as if nobody graduated first."+note, wholeAxis(studentsTerm), surviving, survivals...),
	}

	t := grid{Caption: "Life table", Header: []string{"Term of study", "Enrolled", "Left in it", "Hazard", "Survival", "Gone so far", "Graduated so far", "Leavers over headcount"}}
	for _, l := range e.life.Lines {
		t.add(sprintf("%d", l.Index), sprintf("%d", l.AtRisk), sprintf("%d", l.Departed), percent(l.Hazard),
			withInterval(l.Survival, finePercent), percent(l.DepartureRate()), percent(l.GraduationRate()), percent(l.Naive))
	}
	p.Tables = []grid{t}
	return p
}
