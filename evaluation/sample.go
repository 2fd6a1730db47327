package evaluation

import (
	"maps"
	"slices"

	"termrisk/student"
)

// Sample is held-out rows. Its methods take scores, hazards and flags in the order of Rows.
type Sample struct {
	Rules    *student.Rules
	Rows     []*student.Row
	Students int

	*columns
	places []int32 // of Rows, in the columns and in scores
}

// columns is what metrics need of each row, laid out for the cache. Parts of a sample share them.
type columns struct {
	rows     []*student.Row
	student  []int32
	term     []int32
	departed []bool
}

// NewSample takes uncensored rows in table order.
func NewSample(rules *student.Rules, rows []*student.Row) *Sample {
	n := len(rows)
	c := &columns{rows: rows, student: make([]int32, n), term: make([]int32, n), departed: make([]bool, n)}
	s := &Sample{Rules: rules, Rows: rows, places: make([]int32, n), columns: c}
	for i, row := range rows {
		if i == 0 || row.Student != rows[i-1].Student {
			s.Students++
		}
		s.places[i] = int32(i)
		s.student[i] = int32(s.Students - 1)
		s.term[i] = int32(row.Term)
		s.departed[i] = row.Outcome.Departed()
	}
	return s
}

// Part is the rows of a sample that share a key. Its methods still take the whole sample's scores and
// flags, and its statistics go into the whole sample's Bootstrap.
type Part[K comparable] struct {
	Key K
	*Sample
}

// Split parts a sample by a key, in the order of the keys.
func Split[K int | string](s *Sample, key func(*student.Row) K) []Part[K] {
	byKey := map[K]*Sample{}
	for i, row := range s.Rows {
		k := key(row)
		part := byKey[k]
		if part == nil {
			part = &Sample{Rules: s.Rules, columns: s.columns}
			byKey[k] = part
		}
		if n := len(part.places); n == 0 || s.student[part.places[n-1]] != s.student[s.places[i]] {
			part.Students++
		}
		part.Rows = append(part.Rows, row)
		part.places = append(part.places, s.places[i])
	}
	var parts []Part[K]
	for _, k := range slices.Sorted(maps.Keys(byKey)) {
		parts = append(parts, Part[K]{k, byKey[k]})
	}
	return parts
}

// TermOf is a key for Split: the calendar term.
func TermOf(row *student.Row) int { return row.Term }

// IndexOf is a key for Split: the term_index, 0 where unknown.
func IndexOf(row *student.Row) int { return row.Index }

// GroupOf is a key for Split: the group.
func GroupOf(row *student.Row) string { return row.Group }

// Departures counts the rows that departed.
func (s *Sample) Departures() (count int) {
	for _, i := range s.places {
		if s.departed[i] {
			count++
		}
	}
	return count
}

// rosters lists the places of each calendar term's rows, by student.
func (s *Sample) rosters() [][]int32 {
	rosters := make([][]int32, len(s.Rules.Calendar.Terms))
	for _, i := range s.places {
		rosters[s.term[i]] = append(rosters[s.term[i]], i)
	}
	return slices.DeleteFunc(rosters, func(roster []int32) bool { return len(roster) == 0 })
}

// ranked is a place with its score.
type ranked struct {
	score float64
	place int32
}

// rank orders places as a boundary does: highest score first, and ties by student id.
func rank(places []int32, scores []float64) []ranked {
	order := make([]ranked, len(places))
	for at, i := range places {
		order[at] = ranked{scores[i], i}
	}
	slices.SortFunc(order, func(a, b ranked) int {
		switch {
		case a.score > b.score:
			return -1
		case a.score < b.score:
			return 1
		}
		return int(a.place - b.place)
	})
	return order
}

func indicator(is bool) float64 {
	if is {
		return 1
	}
	return 0
}
