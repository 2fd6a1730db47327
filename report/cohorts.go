package report

import (
	"slices"

	"termrisk/evaluation"
)

func (e *evidence) cohorts() part {
	p := part{Title: "How many stay a year, and how many graduate?"}
	cohorts := evaluation.NewCohorts(e.table, evaluation.Field{})
	followed := slices.DeleteFunc(slices.Clone(cohorts.Lines), func(c evaluation.Cohort) bool { return c.Retained.Of == 0 })
	if len(followed) == 0 {
		p.addParagraph("There are no retention or graduation rates yet: no entering cohort that is large enough to show has been followed for a year.%s", e.leftOutNote())
		return p
	}
	years := yearsToShow(followed)
	main := mainIntakes(followed)
	p.addParagraph("%s", newestRates(main, years))
	p.addParagraph("A cohort is everyone who began their studies in one term, full-time or not. Retained means enrolled a year later, as from fall to fall, or graduated by then. "+
		"Students who stopped out and came back count like any other, and those who died are taken out.%s", e.leftOutNote())
	if cohorts.JoinedLater > 0 {
		p.addParagraph("No cohort has the %s whose records start after their first term of study.", plural(cohorts.JoinedLater, "student"))
	}
	p.Figures = []figure{cohortChart(main, years)}
	p.Tables = []grid{cohortGrid(cohorts, years)}
	return p
}

// yearsToShow is 100%, 150% and 200% of the time by which a quarter of the oldest cohorts' graduates had finished.
// That is usually the normal time, which the records do not state.
func yearsToShow(cohorts []evaluation.Cohort) []int {
	var graduates [evaluation.CohortYears]int
	longest := yearsFollowed(slices.MaxFunc(cohorts, func(a, b evaluation.Cohort) int { return yearsFollowed(a) - yearsFollowed(b) }))
	for _, c := range cohorts {
		if yearsFollowed(c) == longest {
			for year, share := range c.Graduated {
				graduates[year] += share.Count
			}
		}
	}
	all := slices.Max(graduates[:])
	if all == 0 {
		return nil
	}
	usual := 1 + slices.IndexFunc(graduates[:], func(n int) bool { return 4*n >= all })
	return slices.Compact([]int{usual, min((3*usual+1)/2, longest), min(2*usual, longest)})
}

func yearsFollowed(c evaluation.Cohort) (years int) {
	for years < len(c.Graduated) && c.Graduated[years].Of > 0 {
		years++
	}
	return years
}

// mainIntakes keeps the cohorts of the season with most entrants, since a spring intake is a different kind of student.
func mainIntakes(cohorts []evaluation.Cohort) []evaluation.Cohort {
	largest := slices.MaxFunc(cohorts, func(a, b evaluation.Cohort) int { return a.Entrants - b.Entrants })
	return slices.DeleteFunc(slices.Clone(cohorts), func(c evaluation.Cohort) bool { return !evaluation.SameSeason(c.Starts, largest.Starts) })
}

// newestRates gives each rate for the newest cohort that has it.
func newestRates(cohorts []evaluation.Cohort, years []int) string {
	newest := cohorts[len(cohorts)-1]
	sentences := sprintf("Of the %d who entered in %s, %d (%s) were retained for a year.", newest.Retained.Of, newest.Term, newest.Retained.Count, percent(newest.Retained.Rate()))
	for _, year := range years {
		for _, c := range slices.Backward(cohorts) {
			if share := c.Graduated[year-1]; share.Of > 0 {
				sentences += sprintf(" Of the %d from %s, %s graduated within %s.", share.Of, c.Term, percent(share.Rate()), plural(year, "year"))
				break
			}
		}
	}
	return sentences
}

func cohortChart(cohorts []evaluation.Cohort, years []int) figure {
	lines := []series{{name: "Retained for a year", colour: darkGrey, bold: true}}
	for i, year := range years {
		lines = append(lines, series{name: "Graduated within " + plural(year, "year"), colour: palette[i]})
	}
	for _, c := range cohorts {
		entered := float64(c.Starts.Year())
		lines[0].add(entered, c.Retained.Rate())
		for i, year := range years {
			lines[i+1].add(entered, c.Graduated[year-1].Rate())
		}
	}
	caption := sprintf("The main intake of each year, which starts around %s. A line ends where cohorts have not been followed for long enough.", cohorts[0].Starts.Month())
	return lineChart("Retention and graduation by cohort", caption, wholeAxis("Year of entry"), percentAxis("Of the cohort"), lines...)
}

func cohortGrid(cohorts evaluation.Cohorts, years []int) grid {
	t := grid{
		Caption: "Entering cohorts",
		Header:  []string{"Entered in", "Entrants", "Retained for a year"},
		Note:    "A dash means that the cohort has not been followed for so long.",
	}
	if cohorts.Hidden > 0 {
		t.Note += sprintf(" Hidden, so that no cohort of under %d is shown or follows by subtraction: %s.", evaluation.SmallestGroup, plural(cohorts.Hidden, "cohort"))
	}
	for _, year := range years {
		t.Header = append(t.Header, "Graduated within "+plural(year, "year"))
	}
	for _, c := range slices.Backward(cohorts.Lines) {
		row := []string{c.Term, sprintf("%d", c.Entrants), percent(c.Retained.Rate())}
		for _, year := range years {
			row = append(row, percent(c.Graduated[year-1].Rate()))
		}
		t.add(row...)
	}
	return t
}
