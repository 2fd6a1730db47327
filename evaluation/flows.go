package evaluation

import (
	"math"
	"time"

	"termrisk/scoring"
	"termrisk/scoring/model"
	"termrisk/student"
)

// Flow is what becomes of some students in one term: a head count, or one student's chances.
type Flow struct {
	Departs  float64 // for a while or for good
	Finishes float64 // graduation, and the rare death
	Pauses   float64 // goes on leave after the term
	Returns  float64 // is back for the next term, from a departure or a leave
	Enrolled float64 // in the next term
}

func (f *Flow) add(other Flow) {
	f.Departs += other.Departs
	f.Finishes += other.Finishes
	f.Pauses += other.Pauses
	f.Returns += other.Returns
	f.Enrolled += other.Enrolled
}

// passage is what a past student did in one term.
type passage struct{ enrolled, departs, finishes, enrolledNext bool }

// pastRow is a row of an earlier roster, with what followed.
type pastRow struct {
	*student.Row
	hazard      float64
	index, band int
	passages    []passage // from the row's own term, until the student finishes or the known terms end
}

// pastRoster is an earlier term's rows.
type pastRoster struct {
	starts   time.Time
	followed int // how many terms have known outcomes, from this one on, up to the horizon
	rows     []pastRow
	seasonal bool // false for a term so short that its neighbours are in its season too
}

const (
	// memory is how far back a forecast learns, and halfLife the age at which a roster counts half.
	memory   = 12 * oneYear
	halfLife = 2 * oneYear
	// otherSeason is the weight of a spring roster in an autumn forecast. It only fills in where autumns are silent.
	otherSeason = 0.05
)

// weight is how much the roster says about one that starts at another time.
func (r *pastRoster) weight(starts time.Time) float64 {
	weight := math.Exp2(-float64(starts.Sub(r.starts).Abs()) / float64(halfLife))
	if r.seasonal && !SameSeason(starts, r.starts) {
		weight *= otherSeason
	}
	return weight
}

// pastRosters follows the rosters before a term up to that term's own, oldest first. Known is the rows that
// the model learnt from.
func pastRosters(table *student.Table, known []*student.Row, term int, p *projection, m *scoring.Model) (rosters []*pastRoster) {
	calendar := table.Rules.Calendar
	byTerm := make([]*pastRoster, len(calendar.Terms))
	for from := table.FirstTerm; from < term; from = calendar.Next(from) {
		roster := &pastRoster{starts: calendar.Terms[from].Starts}
		roster.seasonal = calendar.Terms[min(calendar.Next(from), term)].Starts.Sub(roster.starts) > slippage
		for at := from; at < term && table.HasOutcomes(at) && roster.followed < len(p.departs); at = calendar.Next(at) {
			roster.followed++
		}
		if roster.followed > 0 && calendar.Terms[term].Starts.Sub(roster.starts) <= memory {
			byTerm[from] = roster
			rosters = append(rosters, roster)
		}
	}
	rows := asKnown(table, known)
	hazards := m.Hazards(filter(rows, func(row *student.Row) bool { return byTerm[row.Term] != nil }))
	for i, row := range rows {
		roster := byTerm[row.Term]
		if roster == nil {
			continue
		}
		past := pastRow{Row: row, hazard: hazards[0], index: min(row.Index, indexCap), passages: passages(calendar, rows[i:], roster.followed)}
		past.band = p.band(past.index, model.Logit(past.hazard))
		roster.rows = append(roster.rows, past)
		hazards = hazards[1:]
	}
	return rosters
}

// asKnown is all of a table's rows, with the outcomes that a fit gave to running leaves. Without those, a
// leave that the hazard counts as a departure would be counted again as a pause.
func asKnown(table *student.Table, known []*student.Row) []*student.Row {
	rows := table.Select(func(*student.Row) bool { return true })
	for i, row := range rows {
		if len(known) > 0 && known[0].Term == row.Term && known[0].Student == row.Student {
			rows[i], known = known[0], known[1:]
		}
	}
	return rows
}

// passages follows the student of the first of some rows, which are in table order, for so many terms.
func passages(calendar *student.Calendar, rows []*student.Row, terms int) []passage {
	found := make([]passage, 0, terms)
	for term := rows[0].Term; len(found) < terms; term = calendar.Next(term) {
		row := rows[0]
		p := passage{enrolled: row.Term == term}
		p.departs = p.enrolled && row.Outcome.Departed()
		p.finishes = row.Outcome == student.Graduated || row.Outcome == student.Deceased
		if p.finishes {
			return append(found, p)
		}
		if len(rows) > 1 && rows[1].Student == row.Student && rows[1].Term == calendar.Next(term) {
			p.enrolledNext = true
			rows = rows[1:]
		}
		found = append(found, p)
	}
	return found
}

// flowModel moves a student between being enrolled, away and finished. Like a projection it has its own
// regressions for each number of terms ahead, so it need not assume that a return wipes out the past.
type flowModel struct {
	*projection
	departs, finishes, pauses, returns []regression            // by terms ahead, from 0
	finishesOf                         map[string][]regression // by group, as programmes differ in length
}

// learnFlows learns from past rosters, for one that starts at this time.
func learnFlows(p *projection, rosters []*pastRoster, starts time.Time) *flowModel {
	counts := make([]struct{ departs, finishes, pauses, returns binnedCounts }, len(p.departs))
	finishesOf := map[string][]binnedCounts{}
	for _, roster := range rosters {
		weight := roster.weight(starts)
		for _, row := range roster.rows {
			if finishesOf[row.Group] == nil {
				finishesOf[row.Group] = make([]binnedCounts, len(counts))
			}
			for ahead, did := range row.passages[:min(len(row.passages), roster.followed)] {
				c := &counts[ahead]
				if did.enrolled {
					c.departs.add(row.index, row.band, did.departs, weight)
				}
				if !did.enrolled || did.departs {
					c.returns.add(row.index, row.band, did.enrolledNext, weight)
					continue
				}
				c.finishes.add(row.index, row.band, did.finishes, weight)
				finishesOf[row.Group][ahead].add(row.index, row.band, did.finishes, weight)
				if !did.finishes {
					c.pauses.add(row.index, row.band, !did.enrolledNext, weight)
				}
			}
		}
	}
	m := &flowModel{projection: p, finishesOf: map[string][]regression{}}
	for group, own := range finishesOf {
		for ahead := range own {
			m.finishesOf[group] = append(m.finishesOf[group], own[ahead].fit())
		}
	}
	for ahead := range counts {
		c := &counts[ahead]
		m.departs = append(m.departs, c.departs.fit())
		m.finishes = append(m.finishes, c.finishes.fit())
		m.pauses = append(m.pauses, c.pauses.fit())
		m.returns = append(m.returns, c.returns.fitOrPool())
	}
	return m
}

// finishing is a group's own regressions if enough of its students have studied so far, or else everyone's.
func (m *flowModel) finishing(group string, ahead, index int) []regression {
	if own := m.finishesOf[group]; own != nil && index > 0 && !math.IsNaN(own[0].intercepts[min(index+ahead, indexCap)]) {
		return own
	}
	return m.finishes
}

// flows gives a student's chances in each term from the row's own, whose chance of departing is the hazard.
func (m *flowModel) flows(row *student.Row, hazard float64) []Flow {
	index := min(row.Index, indexCap)
	deviation := m.deviation(index, model.Logit(hazard))
	flows := make([]Flow, len(m.departs))
	enrolled, away := 1.0, 0.0
	for ahead := range flows {
		f := &flows[ahead]
		if ahead > 0 {
			hazard = chance(m.departs, ahead, index, deviation, hazard)
		}
		f.Departs = enrolled * hazard
		enrolled -= f.Departs
		f.Finishes = enrolled * chance(m.finishing(row.Group, ahead, index), ahead, index, deviation, 0)
		enrolled -= f.Finishes
		f.Pauses = enrolled * chance(m.pauses, ahead, index, deviation, 0)
		f.Returns = (away + f.Departs) * chance(m.returns, ahead, index, deviation, 0)
		enrolled += f.Returns - f.Pauses
		away += f.Departs + f.Pauses - f.Returns
		f.Enrolled = enrolled
	}
	return flows
}

// outrunsThePast reports whether many of a roster would study for longer than past students have been seen
// to, while few of those had begun to graduate. Nothing then says when they will finish.
func (m *flowModel) outrunsThePast(roster []*student.Row, flows [][]Flow) bool {
	const many, few = 0.05, 0.25
	furthest := indexCap
	for furthest > 0 && math.IsNaN(m.finishes[0].intercepts[furthest]) {
		furthest--
	}
	if chance(m.finishes, 0, furthest, 0, 0) >= few {
		return false
	}
	beyond := 0.0
	for i, row := range roster {
		switch termsLeft := furthest - min(row.Index, indexCap); {
		case row.Index == 0:
		case termsLeft < 0:
			beyond++
		case termsLeft+1 < len(flows[i]):
			beyond += flows[i][termsLeft].Enrolled
		}
	}
	return beyond > many*float64(len(roster))
}
