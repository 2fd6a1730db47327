package scoring

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"termrisk/scoring/model"
	"termrisk/student"
)

const (
	daysInYear = 365
	noSeason   = -1
)

// Seasons is how a model tells the times of year apart. A season is the terms that start near one day
// of the year, so it outlives a change of calendar, and no term's id is read.
type Seasons struct {
	// Days has the day of the year on which each season starts.
	Days []int `json:"days_of_year"`
	// Reach is how many days from it a term of that season may start.
	Reach int `json:"reach_days"`
	// Shifts are the model's last columns.
	Shifts []Shift `json:"shifts"`

	ofTerm []int
}

// Shift is a column that is 1 at one term_index in one season, and so gives those rows their own baseline.
type Shift struct {
	Index  int `json:"term_index"`
	Season int `json:"season"`
	// Usual is the commonest season at that index. It has no column, and stands for any other without one.
	Usual int `json:"usual_season"`
}

// IsZero reports whether the model is the same in every season. Its file then has no seasons.
func (s *Seasons) IsZero() bool { return len(s.Shifts) == 0 }

// seasonsOf finds the seasons of the required terms from first to last. The latest term of each gives its day.
func seasonsOf(calendar *student.Calendar, first, last int) Seasons {
	s := Seasons{Reach: reach(calendar, first, last)}
	for term := last; term >= first; term = calendar.Previous(term) {
		if day := calendar.Terms[term].Starts.YearDay(); s.nearest(day) == noSeason {
			s.Days = append(s.Days, day)
		}
	}
	s.bind(calendar)
	return s
}

// reach is under half of a short term, so that terms that follow each other fall in different seasons.
func reach(calendar *student.Calendar, first, last int) int {
	const farthest = 45
	var lengths []int
	for term := first; term < last; term = calendar.Next(term) {
		starts, ends := calendar.Terms[term].Starts, calendar.Terms[calendar.Next(term)].Starts
		lengths = append(lengths, int(student.DayNumber(ends)-student.DayNumber(starts)))
	}
	if len(lengths) == 0 {
		return farthest
	}
	slices.Sort(lengths)
	lowerQuartile := lengths[len(lengths)/4]
	return min((lowerQuartile-1)/2, farthest)
}

// nearest returns the season of a term that starts on a day of the year, or noSeason.
func (s *Seasons) nearest(day int) int {
	nearest, least := noSeason, s.Reach+1
	for season, own := range s.Days {
		apart := max(day-own, own-day)
		if apart = min(apart, daysInYear-apart); apart < least {
			nearest, least = season, apart
		}
	}
	return nearest
}

func (s *Seasons) bind(calendar *student.Calendar) {
	s.ofTerm = make([]int, len(calendar.Terms))
	for term := range s.ofTerm {
		s.ofTerm[term] = s.nearest(calendar.Terms[term].Starts.YearDay())
	}
}

func (s *Seasons) check() error {
	unknown := func(season int) bool { return season < 0 || season >= len(s.Days) }
	if slices.ContainsFunc(s.Shifts, func(shift Shift) bool { return unknown(shift.Season) || unknown(shift.Usual) }) {
		return errors.New("its seasons are inconsistent")
	}
	return nil
}

// columns belong to no input. They count as academic for a learner that needs a domain for each.
func (s *Seasons) columns() (columns []model.Column) {
	for _, shift := range s.Shifts {
		name := fmt.Sprintf("season of %s at %s", s.date(shift.Season), indexName(shift.Index))
		columns = append(columns, model.Column{Name: name, Domain: student.Academic, Binary: true, Season: true})
	}
	return columns
}

// encode writes the last columns of x.
func (s *Seasons) encode(x []float64, row *student.Row) {
	x = x[len(x)-len(s.Shifts):]
	clear(x)
	for j, shift := range s.Shifts {
		if shift.Index == row.Index && shift.Season == s.ofTerm[row.Term] {
			x[j] = 1
		}
	}
}

// wording begins a sentence on what a shift does.
func (s *Seasons) wording(shift Shift) string {
	return fmt.Sprintf("at %s, a term that starts near %s rather than %s", indexName(shift.Index), s.date(shift.Season), s.date(shift.Usual))
}

func (s *Seasons) date(season int) string {
	const commonYear = 2001
	return time.Date(commonYear, time.January, s.Days[season], 0, 0, 0, 0, time.UTC).Format("2 January")
}

func indexName(index int) string {
	if index == 0 {
		return "an unknown term_index"
	}
	return fmt.Sprintf("term_index %d", index)
}
