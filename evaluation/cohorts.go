package evaluation

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"termrisk/student"
)

// CohortYears is how long a cohort is followed: twice the normal time of a four-year degree.
const CohortYears = 8

const (
	oneYear = 365*24*time.Hour + 6*time.Hour
	// slippage is how far a term's start may move from one year to the next.
	slippage = oneYear / 8
)

// SameSeason reports whether two terms start at about the same time of year.
func SameSeason(a, b time.Time) bool { return (a.Sub(b).Abs()+slippage)%oneYear <= 2*slippage }

// Cohorts is retention and graduation by the term of entry, as plain counts.
type Cohorts struct {
	Lines []Cohort `json:"lines"`
	// Hidden counts the lines that are too small to show, or that would give those away.
	Hidden int `json:"hidden_lines"`
	// JoinedLater counts the students who are in no cohort, as their first row has a term_index over 1.
	JoinedLater int `json:"joined_later"`
}

// Cohort is the students who had term_index 1 in one term, and one level of a field then.
type Cohort struct {
	Level    string    `json:"level,omitempty"`
	Term     string    `json:"entry_term"`
	Starts   time.Time `json:"-"`
	Entrants int       `json:"entrants"`
	// Retained is those who were enrolled in the term a year on, or had graduated before it.
	Retained Share `json:"retained"`
	// Graduated is those who had graduated within one year, two years and so on.
	Graduated [CohortYears]Share `json:"graduated"`

	term   int
	hidden bool
}

// Share is a count out of a cohort less its deaths. Of is 0 until the cohort has been followed for long enough.
type Share struct {
	Count int `json:"count"`
	Of    int `json:"of"`
}

// Rate is NaN where the share is of nobody.
func (s Share) Rate() float64 {
	if s.Of == 0 {
		return math.NaN()
	}
	return float64(s.Count) / float64(s.Of)
}

func (s *Share) add(counts bool) {
	s.Of++
	s.Count += int(indicator(counts))
}

// NewCohorts has a line for each settled term with entrants, and for each level of a field if it is not empty.
func NewCohorts(table *student.Table, by Field) Cohorts {
	var cohorts Cohorts
	var entries []*student.Row
	var careers [][]student.Row
	for first, i := 0, 0; i < len(table.Rows); i++ {
		if nextRow(table, i) != nil {
			continue
		}
		if entry := &table.Rows[first]; entry.Index > 1 {
			cohorts.JoinedLater++
		} else if entry.Index == 1 && entry.Term <= table.LastSettled {
			entries = append(entries, entry)
			careers = append(careers, table.Rows[first:i+1])
		}
		first = i + 1
	}

	type key struct {
		level string
		term  int
	}
	by = by.poolSmall(entries, everyRow)
	byKey := map[key]*Cohort{}
	intakes := newIntakes(table, entries)
	for i, entry := range entries {
		in := intakes[entry.Term]
		k := key{by.Level(entry), in.term}
		if byKey[k] == nil {
			term := table.Rules.Calendar.Terms[k.term]
			byKey[k] = &Cohort{Level: k.level, Term: in.name, Starts: term.Starts, term: k.term}
		}
		byKey[k].add(careers[i], in.yearEnds, !table.Rules.NoGraduates)
	}
	lines := slices.SortedFunc(maps.Values(byKey), func(a, b *Cohort) int {
		return cmp.Or(cmp.Compare(a.Level, b.Level), cmp.Compare(a.term, b.term))
	})

	hideSmallCohorts(lines)
	for _, line := range lines {
		if line.hidden {
			cohorts.Hidden++
		} else {
			cohorts.Lines = append(cohorts.Lines, *line)
		}
	}
	return cohorts
}

// intake is the cohort that one term's entrants count in, and the anniversaries at which they do.
type intake struct {
	name     string
	term     int // the one with most of the cohort's entrants
	yearEnds []int
}

// newIntakes joins a term with too few entrants to show to the next, or at the end to the one before.
func newIntakes(table *student.Table, entries []*student.Row) map[int]intake {
	entrants := map[int]int{}
	for _, entry := range entries {
		entrants[entry.Term]++
	}
	var cohorts [][]int
	size, left := 0, len(entries)
	for _, term := range slices.Sorted(maps.Keys(entrants)) {
		if cohorts == nil || min(size, left) >= SmallestGroup {
			cohorts, size = append(cohorts, nil), 0
		}
		cohorts[len(cohorts)-1] = append(cohorts[len(cohorts)-1], term)
		size += entrants[term]
		left -= entrants[term]
	}
	intakes := map[int]intake{}
	for _, terms := range cohorts {
		var names []string
		years := CohortYears // that all have been followed for, or a share's base would give the few away
		for _, term := range terms {
			names = append(names, table.Rules.Calendar.Terms[term].ID)
			years = min(years, len(anniversaries(table, term)))
		}
		largest := slices.MaxFunc(terms, func(a, b int) int { return entrants[a] - entrants[b] })
		for _, term := range terms {
			intakes[term] = intake{strings.Join(names, " + "), largest, anniversaries(table, term)[:years]}
		}
	}
	return intakes
}

// anniversaries lists the terms that start one year, two years and so on after a term, as far as the
// records run without a gap. Starts drift, so each is the term that starts nearest to the day.
func anniversaries(table *student.Table, entry int) (terms []int) {
	calendar := table.Rules.Calendar
	for term := entry; table.HasOutcomes(term) && len(terms) < CohortYears; {
		term = calendar.Next(term)
		day := calendar.Terms[entry].Starts.AddDate(len(terms)+1, 0, 0)
		early := day.Sub(calendar.Terms[term].Starts)
		next := calendar.Next(term)
		nextIsNearer := next < len(calendar.Terms) && calendar.Terms[next].Starts.Sub(day) < early
		if early <= slippage && !nextIsNearer {
			terms = append(terms, term)
		}
	}
	return terms
}

// add counts one student's rows at each anniversary.
func (c *Cohort) add(career []student.Row, anniversaries []int, anyoneGraduates bool) {
	c.Entrants++
	for year, term := range anniversaries {
		var enrolled, graduated, died bool
		for i := range career {
			row := &career[i]
			enrolled = enrolled || row.Term == term
			graduated = graduated || row.Term < term && row.Outcome == student.Graduated
			died = died || row.Term < term && row.Outcome == student.Deceased
		}
		if died && !graduated {
			return
		}
		if year == 0 {
			c.Retained.add(enrolled || graduated)
		}
		if anyoneGraduates {
			c.Graduated[year].add(graduated)
		}
	}
}

// hideSmallCohorts marks the lines to hide. Other tables give each term's entrants and each level's,
// so a line must not follow from either sum.
func hideSmallCohorts(lines []*Cohort) {
	byTerm, byLevel := map[int][]*Cohort{}, map[string][]*Cohort{}
	entrants := map[int]int{}
	for _, line := range lines {
		byTerm[line.term] = append(byTerm[line.term], line)
		byLevel[line.Level] = append(byLevel[line.Level], line)
		entrants[line.term] += line.Entrants
	}
	terms := slices.Sorted(maps.Keys(byTerm))
	_, hiddenTerms := HideSmall(terms, func(term int) int { return entrants[term] })
	for _, line := range lines {
		line.hidden = slices.Contains(hiddenTerms, line.term)
	}
	if len(byLevel) == 1 {
		return
	}

	var sums [][]*Cohort
	for _, term := range terms {
		sums = append(sums, byTerm[term])
	}
	for _, level := range slices.Sorted(maps.Keys(byLevel)) {
		sums = append(sums, byLevel[level])
	}
	// However large a hidden line is, it needs another beside it in each sum.
	size := func(line *Cohort) int {
		if line.hidden {
			return min(line.Entrants, SmallestGroup-1)
		}
		return line.Entrants
	}
	for more := true; more; {
		more = false
		for _, sum := range sums {
			_, hidden := HideSmall(sum, size)
			for _, line := range hidden {
				more = more || !line.hidden
				line.hidden = true
			}
		}
	}
}
