package report

import (
	"errors"
	"math"
	"slices"

	"termrisk/evaluation"
)

const studentsTerm = "Student's term of study"

func (e *evidence) gatherLifeTables() error {
	everyone, err := evaluation.LifeTables(e.table, evaluation.Field{})
	if err != nil {
		return err
	}
	e.life = withAtLeast(evaluation.SmallestGroup, everyone[0])
	e.wholeLife = everyone[0]
	if len(e.life.Lines) == 0 {
		return errors.New("too few students have a known term_index")
	}
	groups, err := evaluation.LifeTables(e.table, evaluation.Group)
	groups, _ = evaluation.HideSmall(groups, func(life evaluation.LifeTable) int {
		departed, returned := life.Departures()
		return min(departed-returned, life.Students-departed+returned)
	})
	for _, group := range groups {
		if group.Students < e.life.Students && group.Level != evaluation.Pooled && len(wellFollowed(group).Lines) > 0 {
			e.lifeGroups = append(e.lifeGroups, group)
		}
	}
	return err
}

func withAtLeast(students int, life evaluation.LifeTable) evaluation.LifeTable {
	life.Lines = slices.DeleteFunc(slices.Clone(life.Lines), func(line evaluation.LifeLine) bool { return line.AtRisk < students })
	return life
}

// wellFollowed drops the terms that too few students reach for their hazard to be more than noise.
func wellFollowed(life evaluation.LifeTable) evaluation.LifeTable {
	return withAtLeast(max(evaluation.SmallestGroup, life.Students/50), life)
}

func (e *evidence) lastLine() evaluation.LifeLine { return e.life.Lines[len(e.life.Lines)-1] }

// hasFewLeavers reports whether a rate of leaving would rest on a handful of students.
func (e *evidence) hasFewLeavers() bool {
	departed, _ := e.life.Departures()
	return departed < evaluation.FewLeavers
}

// leave says as much as the records can: whether leaving is for good takes years to show.
func (e *evidence) leave() string {
	if e.life.ShowsReturns {
		return "leave for good"
	}
	return "leave"
}

// whenAnswer is the life table for the first screen.
func (e *evidence) whenAnswer() string {
	last := e.lastLine()
	departed, returned := e.life.Departures()
	if e.hasFewLeavers() {
		return sprintf("It is too soon to say how many entrants leave: %d of the %d who could be followed did so.%s", departed, e.life.Lines[0].AtRisk, e.leftOutNote())
	}
	graduate := ""
	if last.GraduationRate() > 0 {
		graduate = sprintf(" and %s graduate", percent(last.GraduationRate()))
	}
	sentences := sprintf("Within %s of study, %s of entrants %s%s. The heaviest loss is in term %d.",
		plural(last.Index, "term"), percent(last.DepartureRate()), e.leave(), graduate, heaviestLoss(e.life))
	if !e.life.ShowsReturns {
		sentences += " It is too soon to say how many of the leavers will come back."
	} else if share := float64(returned) / float64(departed); share >= 0.05 {
		sentences += sprintf(" Others only stop out: after %s of departures the student has come back.", percent(share))
	}
	return sentences + e.leftOutNote()
}

// heaviestLoss is the term of study in which most entrants leave for good.
func heaviestLoss(life evaluation.LifeTable) (index int) {
	most, before := -1.0, 0.0
	for _, line := range life.Lines {
		if lost := line.DepartureRate() - before; lost > most {
			index, most = line.Index, lost
		}
		before = line.DepartureRate()
	}
	return index
}

func (e *evidence) leftOutNote() string {
	unknown := evaluation.UnknownIndex(e.table)
	if unknown == 0 {
		return ""
	}
	return sprintf(" This leaves out %s whose term of study is unknown, as they were already there when the records begin.", plural(unknown, "student"))
}

func (e *evidence) whenTiles() []tile {
	if e.lifeErr != nil || e.hasFewLeavers() {
		return nil
	}
	last := e.lastLine()
	return []tile{{percent(last.DepartureRate()), sprintf("of entrants %s within %s of study", e.leave(), plural(last.Index, "term"))}}
}

func (e *evidence) timing() part {
	p := part{Title: "When do students leave?"}
	if e.lifeErr != nil {
		p.addParagraph("There is no life table: %v.%s", e.lifeErr, e.leftOutNote())
		return p
	}
	if e.hasFewLeavers() {
		p.addParagraph("%s", e.whenAnswer())
		return p
	}
	last := e.lastLine()
	p.addParagraph("A student departs by withdrawing, transferring or not enrolling for the next term. One who enrols again has only stopped out. "+
		"Each cohort counts for the terms in which it has been seen, and recent leavers are expected to come back as often as earlier ones did.%s", e.leftOutNote())
	p.addParagraph("By their term %d of study, %s of entrants have left for good, as far as the records can tell.", last.Index, percent(last.DepartureRate()))
	if naive := percent(last.Naive); naive != percent(last.DepartureRate()) {
		p.addParagraph("A plain count of those who are gone today, over all students, gives %s: it takes recent entrants for stayers, and recent leavers for lost.", naive)
	}
	if !e.life.ShowsReturns {
		p.addParagraph("No leaver has been followed for two years yet, so some who count as gone for good may come back.")
	}
	p.Figures = []figure{e.outcomeChart(), e.hazardChart()}
	p.Tables = []grid{e.lifeGrid()}
	return p
}

func (e *evidence) outcomeChart() figure {
	gone := series{name: "Left for good", colour: vermilion, bold: true}
	graduated := series{name: "Graduated", colour: blue, bold: true}
	for _, line := range e.life.Lines {
		gone.add(float64(line.Index), line.DepartureRate())
		if e.lastLine().GraduationRate() > 0 {
			graduated.add(float64(line.Index), line.GraduationRate())
		}
	}
	return lineChart("What becomes of entrants", "The rest go on to a further term, after a break or not.", wholeAxis(studentsTerm), percentAxis("Of entrants"), gone, graduated)
}

func (e *evidence) hazardChart() figure {
	caption := "Among those enrolled at the term's start, whether they later come back or not."
	groups := slices.Clone(e.lifeGroups)
	slices.SortStableFunc(groups, func(a, b evaluation.LifeTable) int { return b.Students - a.Students })
	if len(groups) > len(palette) {
		groups = groups[:len(palette)]
		caption += sprintf(" The %d largest groups are shown.", len(palette))
	}
	// The table merges its last lines, and a point for one of them would give the others away.
	mergedFrom := math.MaxInt
	if thin := slices.IndexFunc(e.wholeLife.Lines, func(l evaluation.LifeLine) bool { return l.AtRisk < evaluation.SmallestGroup }); thin >= 0 {
		mergedFrom = e.wholeLife.Lines[max(thin-1, 0)].Index
	}
	var hazards []series
	for i, life := range append([]evaluation.LifeTable{e.life}, groups...) {
		hazard := series{name: "All students", colour: darkGrey, bold: true}
		if i > 0 {
			hazard = series{name: life.Level, colour: palette[i-1]}
		}
		for _, line := range wellFollowed(life).Lines {
			if line.Index < mergedFrom {
				hazard.add(float64(line.Index), line.Hazard)
			}
		}
		hazards = append(hazards, hazard)
	}
	return lineChart("Chance of departing in each term", caption, wholeAxis(studentsTerm), percentAxis("Depart"), hazards...)
}

// merged adds lines up under the first's index. Its shares of entrants are the first's too.
func merged(lines []evaluation.LifeLine) evaluation.LifeLine {
	sum := lines[0]
	for _, line := range lines[1:] {
		sum.AtRisk += line.AtRisk
		sum.Departed += line.Departed
		sum.Returned += line.Returned
	}
	sum.Hazard = float64(sum.Departed) / float64(sum.AtRisk)
	return sum
}

func (e *evidence) lifeGrid() grid {
	t := grid{
		Caption: "Life table",
		Header:  []string{"Term of study", "Enrolled", "Departed", "Of those, back since", "Left for good so far", "Graduated so far"},
		Note:    "The last two columns are shares of entrants. Terms spent away are not terms of study.",
	}
	lines := e.wholeLife.Lines
	tail := slices.IndexFunc(lines, func(l evaluation.LifeLine) bool { return l.AtRisk < evaluation.SmallestGroup })
	if tail >= 0 {
		// The thin lines join the last full one, as the totals would give them away if they were only left out.
		tail = max(tail-1, 0)
		lines = append(slices.Clone(lines[:tail]), merged(lines[tail:]))
		t.Note += " The last line counts a student once for each term, and its shares are those of its first term."
	}
	for i, l := range lines {
		term := sprintf("%d", l.Index)
		if i == tail {
			term += " and later"
		}
		t.add(term, sprintf("%d", l.AtRisk), sprintf("%d (%s)", l.Departed, percent(l.Hazard)), sprintf("%d", l.Returned),
			percent(l.DepartureRate()), percent(l.GraduationRate()))
	}
	return t
}
