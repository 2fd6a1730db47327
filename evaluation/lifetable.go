package evaluation

import (
	"errors"
	"maps"
	"math"
	"slices"

	"termrisk/student"
)

// Exits are the outcomes that compete.
var Exits = [...]student.Outcome{student.Left, student.Transferred, student.Graduated, student.Deceased}

// LifeTable follows some students through their terms.
type LifeTable struct {
	Level    string
	Students int // with a known term_index, censored or not
	Lines    []LifeLine
}

// LifeLine is one term_index.
type LifeLine struct {
	Index, AtRisk, Departed int
	Hazard                  float64
	// Survival is Kaplan-Meier, with the log-log interval from Greenwood's StdError. Graduates leave the risk set.
	Survival         Estimate
	StdError         float64
	CumulativeHazard float64             // Nelson-Aalen
	Incidence        [len(Exits)]float64 // Aalen-Johansen
	// Naive is the students who had departed by this index over all students, however recently they came.
	Naive float64
}

// DepartureRate is the chance of having departed by the end of the term, with graduation competing.
func (l LifeLine) DepartureRate() float64 { return l.Incidence[0] + l.Incidence[1] }

// GraduationRate is the chance of having graduated by the end of the term.
func (l LifeLine) GraduationRate() float64 { return l.Incidence[2] }

// LifeTables makes a life table for each level of a field, or one for everyone if the field is empty.
func LifeTables(table *student.Table, by Field) ([]LifeTable, error) {
	if err := table.CheckGraduates(); err != nil {
		return nil, err
	}
	levels := map[string][]*student.Row{}
	for _, row := range table.Select(func(row *student.Row) bool { return row.Index > 0 }) {
		level := ""
		if by.Level != nil {
			level = by.Level(row)
		}
		levels[level] = append(levels[level], row)
	}
	var tables []LifeTable
	for _, level := range slices.Sorted(maps.Keys(levels)) {
		if t := lifeTable(level, levels[level]); len(t.Lines) > 0 {
			tables = append(tables, t)
		}
	}
	if len(tables) == 0 {
		return nil, ErrNoLifeTable
	}
	return tables, nil
}

// ErrNoLifeTable says that no row can go into a life table.
var ErrNoLifeTable = errors.New("no row has both a known outcome and a known term_index: outcomes wait for the next term's census, " +
	"and students already there in the data's first term need term_index on their first enrolment record")

func lifeTable(level string, rows []*student.Row) LifeTable {
	type counts struct {
		outcomes        [student.Deceased + 1]int
		atRisk, leavers int // leavers counts a student once
	}
	t := LifeTable{Level: level}
	hasLeft := false
	var byIndex []counts
	for i, row := range rows {
		if i == 0 || row.Student != rows[i-1].Student {
			t.Students++
			hasLeft = false
		}
		if row.Outcome == student.Censored {
			continue
		}
		for row.Index >= len(byIndex) {
			byIndex = append(byIndex, counts{})
		}
		c := &byIndex[row.Index]
		c.atRisk++
		c.outcomes[row.Outcome]++
		if row.Outcome.Departed() && !hasLeft {
			c.leavers++
			hasLeft = true
		}
	}

	line := LifeLine{Survival: Estimate{Value: 1}}
	present := 1.0   // the chance of no exit of any kind so far
	greenwood := 0.0 // the sum in Greenwood's formula
	for index, c := range byIndex {
		if c.atRisk == 0 {
			continue
		}
		n := float64(c.atRisk)
		departed := c.outcomes[student.Left] + c.outcomes[student.Transferred]
		line.Index = index
		line.AtRisk = c.atRisk
		line.Departed = departed
		line.Hazard = float64(departed) / n
		line.CumulativeHazard += line.Hazard
		line.Naive += float64(c.leavers) / float64(t.Students)
		for i, exit := range Exits {
			line.Incidence[i] += present * float64(c.outcomes[exit]) / n
		}
		present *= float64(c.outcomes[student.Stayed]) / n

		greenwood += line.Hazard / (n - float64(departed))
		survival := line.Survival.Value * (1 - line.Hazard)
		line.Survival = Estimate{Value: survival, Low: math.NaN(), High: math.NaN()}
		line.StdError = survival * math.Sqrt(greenwood)
		if survival > 0 && survival < 1 {
			spread := math.Exp(Z95 * math.Sqrt(greenwood) / -math.Log(survival))
			line.Survival.Low = math.Pow(survival, spread)
			line.Survival.High = math.Pow(survival, 1/spread)
		}
		t.Lines = append(t.Lines, line)
	}
	return t
}
