package evaluation

import (
	"errors"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"termrisk/student"
)

// Exits are the outcomes that compete.
var Exits = [...]student.Outcome{student.Left, student.Transferred, student.Graduated, student.Deceased}

// FewLeavers is the count of departures under which a rate comes with a warning.
const FewLeavers = 10

// LifeTable follows some students through their terms of study, and across any breaks between them.
type LifeTable struct {
	Level    string `json:"level,omitempty"`
	Students int    `json:"students"` // with a known term_index, censored or not
	// ShowsReturns is false until a leaver has been followed for two years: most who come back have done so by then.
	ShowsReturns bool       `json:"shows_returns"`
	Lines        []LifeLine `json:"lines"`
}

// LifeLine is one term_index.
type LifeLine struct {
	Index    int     `json:"term_index"`
	AtRisk   int     `json:"at_risk"`
	Departed int     `json:"departed"` // for a while or for good
	Hazard   float64 `json:"hazard"`
	// Returned is those of Departed who have come back, and YetToReturn how many more are expected to.
	Returned      int     `json:"returned"`
	YetToReturn   float64 `json:"yet_to_return"`
	HazardForGood float64 `json:"hazard_for_good"`
	// Survival is Kaplan-Meier for leaving for good, with the log-log interval from Greenwood's StdError.
	// Graduates leave the risk set.
	Survival         Estimate            `json:"survival"`
	StdError         Number              `json:"std_error"`
	CumulativeHazard float64             `json:"cumulative_hazard"` // Nelson-Aalen, of Hazard
	Incidence        [len(Exits)]float64 `json:"incidence"`         // Aalen-Johansen, of the exits that are for good
	// Naive is the students who departed by this index and are not back, over all students, however recently they came.
	Naive float64 `json:"naive_rate"`
	// EverDeparted is the incidence of a first departure, whatever came after it, and NaiveEver its naive count.
	EverDeparted float64 `json:"ever_departed_rate"`
	NaiveEver    float64 `json:"-"`
}

// DepartureRate is the chance of having left for good by the end of the term, with graduation competing.
func (l LifeLine) DepartureRate() float64 { return l.Incidence[0] + l.Incidence[1] }

// GraduationRate is the chance of having graduated by the end of the term, after a break or not.
func (l LifeLine) GraduationRate() float64 { return l.Incidence[2] }

// Departures adds up the lines' departures, and those of them after which the student has come back.
func (t LifeTable) Departures() (departed, returned int) {
	for _, line := range t.Lines {
		departed += line.Departed
		returned += line.Returned
	}
	return departed, returned
}

// LifeTables makes a life table for each level of a field, with the small ones pooled, or one for everyone
// if the field is empty.
func LifeTables(table *student.Table, by Field) ([]LifeTable, error) {
	if err := table.CheckGraduates(); err != nil {
		return nil, err
	}
	rows := table.Select(func(row *student.Row) bool { return row.Index > 0 })
	by = by.poolSmall(rows, func(row *student.Row) bool { return row.Outcome != student.Censored })
	levels := map[string][]*student.Row{}
	for _, row := range rows {
		level := by.Level(row)
		levels[level] = append(levels[level], row)
	}
	returns := newReturns(table)
	var tables []LifeTable
	for _, level := range slices.Sorted(maps.Keys(levels)) {
		if t := lifeTable(level, levels[level], returns); len(t.Lines) > 0 {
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

// UnknownIndex counts the students whom life tables and cohorts leave out, as their term_index is unknown.
func UnknownIndex(table *student.Table) (students int) {
	for i := range table.Rows {
		if table.Rows[i].Index == 0 && nextRow(table, i) == nil {
			students++
		}
	}
	return students
}

// indexCounts is how the rows of one term_index ended.
type indexCounts struct {
	atRisk, departed, returned int
	yetToReturn                float64
	// forGood is by outcome, with whoever comes back as having stayed. It has the running leaves too.
	forGood [student.Deceased + 1]float64
	// unbroken counts the rows of students who had never departed before.
	unbroken struct{ atRisk, departed, stayed float64 }
}

func (c *indexCounts) add(row *student.Row, hadDeparted bool, returns *returns) {
	c.atRisk++
	if row.Outcome.Departed() {
		c.departed++
		c.returned += int(indicator(returns.absences[row].ended))
		forGood := returns.forGood(row)
		c.forGood[row.Outcome] += forGood
		c.forGood[student.Stayed] += 1 - forGood
		c.yetToReturn += indicator(!returns.absences[row].ended) - forGood
	} else {
		c.forGood[row.Outcome]++
	}
	if !hadDeparted {
		c.unbroken.atRisk++
		c.unbroken.departed += indicator(row.Outcome.Departed())
		c.unbroken.stayed += indicator(row.Outcome == student.Stayed)
	}
}

func countByIndex(rows []*student.Row, returns *returns) (byIndex []indexCounts, students int) {
	hadDeparted := false
	for i, row := range rows {
		if i == 0 || row.Student != rows[i-1].Student {
			students++
			hadDeparted = false
		}
		for row.Index >= len(byIndex) {
			byIndex = append(byIndex, indexCounts{})
		}
		if c := &byIndex[row.Index]; row.Outcome != student.Censored {
			c.add(row, hadDeparted, returns)
		} else if leaves := returns.onLeave(row); !math.IsNaN(leaves) {
			c.forGood[student.Left] += leaves
			c.forGood[student.Stayed] += 1 - leaves
		}
		hadDeparted = hadDeparted || row.Outcome.Departed()
	}
	return byIndex, students
}

func lifeTable(level string, rows []*student.Row, returns *returns) LifeTable {
	byIndex, students := countByIndex(rows, returns)
	t := LifeTable{Level: level, Students: students, ShowsReturns: returns.followedTwoYears}
	line := LifeLine{Survival: Estimate{Value: 1}}
	reaches := 1.0   // the chance of ever studying at this index
	unbroken := 1.0  // the same, with no departure on the way
	greenwood := 0.0 // the sum in Greenwood's formula
	for index, c := range byIndex {
		if c.atRisk == 0 {
			continue
		}
		n := math.Round(floats.Sum(c.forGood[:]))
		notBack := float64(c.departed - c.returned)
		gone := c.forGood[student.Left] + c.forGood[student.Transferred]
		line.Index, line.AtRisk, line.Departed, line.Returned = index, c.atRisk, c.departed, c.returned
		line.YetToReturn = c.yetToReturn
		line.Hazard = float64(c.departed) / float64(c.atRisk)
		line.HazardForGood = gone / n
		line.CumulativeHazard += line.Hazard
		line.Naive += notBack / float64(students)
		line.NaiveEver += c.unbroken.departed / float64(students)

		for i, exit := range Exits {
			line.Incidence[i] += reaches * c.forGood[exit] / n
		}
		reaches *= c.forGood[student.Stayed] / n
		if first := c.unbroken; first.atRisk > 0 {
			line.EverDeparted += unbroken * first.departed / first.atRisk
			unbroken *= first.stayed / first.atRisk
		}

		greenwood += line.HazardForGood / (n - gone)
		line.Survival = logLog(line.Survival.Value*(1-line.HazardForGood), greenwood)
		line.StdError = Number(line.Survival.Value * math.Sqrt(greenwood))
		t.Lines = append(t.Lines, line)
	}
	return t
}

// logLog gives a survival its interval, which is undefined at 0 and 1.
func logLog(survival, greenwood float64) Estimate {
	if survival <= 0 || survival >= 1 {
		return Estimate{Value: survival, Low: math.NaN(), High: math.NaN()}
	}
	spread := math.Exp(Z95 * math.Sqrt(greenwood) / -math.Log(survival))
	return Estimate{Value: survival, Low: math.Pow(survival, spread), High: math.Pow(survival, 1/spread)}
}
