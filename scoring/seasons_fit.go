package scoring

import (
	"cmp"
	"maps"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"termrisk/student"
)

// learnSeasons returns the seasons that the rows support, if any. Rates of leaving at the same
// term_index must differ between seasons by more than they do from year to year within one.
func learnSeasons(calendar *student.Calendar, rows []*student.Row) Seasons {
	const significance = 0.01
	counts, first, last := tallyRows(calendar, rows)
	s := seasonsOf(calendar, first, last)

	var betweenSeasons, betweenYears chiSquare
	cellsAt := map[int][]cell{}
	for index, byTerm := range counts {
		cellsAt[index] = s.cells(byTerm)
	}
	indexes := slices.Sorted(maps.Keys(cellsAt))
	for _, index := range indexes {
		var seasons []tally
		for _, c := range cellsAt[index] {
			seasons = append(seasons, c.tally)
			betweenYears.add(c.years...)
		}
		betweenSeasons.add(seasons...)
	}
	dispersion := max(betweenYears.value/max(betweenYears.freedom, 1), 1)
	if betweenSeasons.freedom == 0 || betweenSeasons.pValue(dispersion) > significance {
		return Seasons{}
	}
	for _, index := range indexes {
		s.addShifts(index, cellsAt[index], dispersion)
	}
	return s
}

// addShifts gives a column to each season that differs from the index's commonest by Akaike's criterion.
func (s *Seasons) addShifts(index int, cells []cell, dispersion float64) {
	const costOfAParameter = 2
	if len(cells) == 0 {
		return
	}
	usual := slices.MaxFunc(cells, func(a, b cell) int { return cmp.Compare(a.rows, b.rows) })
	for _, c := range cells {
		var difference chiSquare
		difference.add(c.tally, usual.tally)
		if difference.value > costOfAParameter*dispersion {
			s.Shifts = append(s.Shifts, Shift{Index: index, Season: c.season, Usual: usual.season})
		}
	}
}

// tally counts some rows, and the departures among them.
type tally struct{ rows, departures float64 }

func total(tallies []tally) (sum tally) {
	for _, t := range tallies {
		sum.rows += t.rows
		sum.departures += t.departures
	}
	return sum
}

func (t tally) rate() float64 { return t.departures / t.rows }

// tallyRows counts by term_index and then by term, and finds the first term and the last.
func tallyRows(calendar *student.Calendar, rows []*student.Row) (counts map[int][]tally, first, last int) {
	counts = map[int][]tally{}
	first, last = rows[0].Term, rows[0].Term
	for _, row := range rows {
		first, last = min(first, row.Term), max(last, row.Term)
		if counts[row.Index] == nil {
			counts[row.Index] = make([]tally, len(calendar.Terms))
		}
		t := &counts[row.Index][row.Term]
		t.rows++
		if row.Outcome.Departed() {
			t.departures++
		}
	}
	return counts, first, last
}

// cell is the rows of one term_index in one season.
type cell struct {
	season int
	tally
	years []tally
}

// cells lists the seasons that one index's rows can speak for. A single year cannot tell a season from a bad term.
func (s *Seasons) cells(byTerm []tally) (cells []cell) {
	const enoughYears, enoughExpected = 2, 5
	rate := total(byTerm).rate()
	for season := range s.Days {
		var years []tally
		for term, t := range byTerm {
			if t.rows > 0 && s.ofTerm[term] == season {
				years = append(years, t)
			}
		}
		if sum := total(years); len(years) >= enoughYears && sum.rows*rate >= enoughExpected {
			cells = append(cells, cell{season, sum, years})
		}
	}
	return cells
}

// chiSquare is a sum of Pearson's statistics, with its degrees of freedom.
type chiSquare struct{ value, freedom float64 }

// add measures how far some groups are from having one rate.
func (c *chiSquare) add(groups ...tally) {
	all := total(groups)
	if all.departures == 0 || all.departures == all.rows {
		return
	}
	for _, g := range groups {
		expected := g.rows * all.rate()
		excess := g.departures - expected
		c.value += excess * excess / (expected * (1 - all.rate()))
	}
	c.freedom += float64(len(groups) - 1)
}

func (c *chiSquare) pValue(dispersion float64) float64 {
	return distuv.ChiSquared{K: c.freedom}.Survival(c.value / dispersion)
}
