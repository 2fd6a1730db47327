package scoring_test

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"termrisk/scoring"
	"termrisk/student"
)

// runInputs is what decides whether a run is held.
type runInputs struct {
	model  *scoring.Model
	roster scoring.Roster
	now    time.Time
}

// soundRun has 100 continuing students with every feed, as in training, on the day that T3 starts.
func soundRun(t *testing.T) *runInputs {
	t.Helper()
	r := &runInputs{model: twoRatesModel(t), roster: scoring.Roster{Moment: student.BoundaryOf(3), SizeBefore: 100}}
	r.now = r.model.Rules().Calendar.TimeOf(r.roster.Moment)
	for i := range 100 {
		r.roster.Scores = append(r.roster.Scores, scoring.Score{Student: strconv.Itoa(i), Hazard: 0.1})
	}
	r.roster.Coverage.Continuing = 100
	for feed := range student.FeedCount {
		r.roster.Coverage.WithFeed[feed] = 100
		r.model.Training.Coverage[feed.String()] = 1
	}
	return r
}

func TestEachHoldRuleOnBothSidesOfItsLimit(t *testing.T) {
	type change = func(*runInputs)
	size := func(now, before int) change {
		return func(r *runInputs) {
			r.roster.Scores = r.roster.Scores[:now]
			r.roster.SizeBefore = before
		}
	}
	early := func(by time.Duration) change {
		return func(r *runInputs) { r.now = r.now.Add(-by) }
	}
	covers := func(feed student.Feed, students int, inTraining float64) change {
		return func(r *runInputs) {
			r.roster.Coverage.WithFeed[feed] = students
			r.model.Training.Coverage[feed.String()] = inTraining
		}
	}
	neverAttended := func(never, marked int, declared student.Recorded) change {
		return func(r *runInputs) {
			covers(student.Attendance, marked, 0)(r)
			r.roster.Coverage.NeverAttended = never
			r.model.Rules().Attendance.Records = declared
		}
	}
	const thirtyDays = 30 * 24 * time.Hour

	for name, test := range map[string]struct {
		change change
		rule   scoring.HoldRule // as published; empty if the run goes ahead
		detail string
	}{
		"one student, and no earlier roster": {change: size(1, 0)},
		"nobody":                             {size(0, 100), "empty_roster", "nobody is enrolled in T3"},

		"half of the last roster": {change: size(50, 100)},
		"under half":              {size(50, 101), "small_roster", "the roster of 50 is under half of the 101 in T2"},

		"thirty days early": {change: early(thirtyDays)},
		"a second earlier":  {early(thirtyDays + time.Second), "too_early", "T3 starts on 2003-09-01, over 30 days from now"},

		"grades 20 points short":       {change: covers(student.Grades, 70, 0.9)},
		"grades 21 points short":       {covers(student.Grades, 69, 0.9), "short_grades", "covers 69% of continuing students, against 90%"},
		"attendance 20 points short":   {change: covers(student.Attendance, 80, 1)},
		"attendance 21 points short":   {covers(student.Attendance, 79, 1), "short_attendance", "the attendance feed covers 79%"},
		"no fees, unlike in training":  {covers(student.Fees, 0, 1), "short_fees", "the fees feed covers 0%"},
		"no fees, as in training":      {change: covers(student.Fees, 0, 0)},
		"entrants only, with no feeds": {change: func(r *runInputs) { r.roster.Coverage = scoring.Coverage{} }},

		"80% never attended":          {change: neverAttended(80, 100, "")},
		"81% never attended":          {neverAttended(81, 100, ""), "absences_only", "81 of the 100 students"},
		"nine of nine never attended": {change: neverAttended(9, 9, "")},
		"ten of ten never attended":   {neverAttended(10, 10, ""), "absences_only", "10 of the 10 students"},
		"the feed is declared whole":  {change: neverAttended(100, 100, student.AllMeetings)},
	} {
		t.Run(name, func(t *testing.T) {
			r := soundRun(t)
			test.change(r)
			holds := r.model.Plan(topTwo, r.roster, r.now).Holds
			if test.rule == "" {
				assert.Empty(t, holds)
				return
			}
			assert.Equal(t, []scoring.HoldRule{test.rule}, rulesIn(holds))
			assert.Contains(t, holds.Detail(), test.detail)
		})
	}
}

func rulesIn(holds scoring.Holds) (rules []scoring.HoldRule) {
	for _, hold := range holds {
		rules = append(rules, hold.Rule)
	}
	return rules
}

func TestARunIsHeldForEveryReasonAtOnce(t *testing.T) {
	r := soundRun(t)
	r.roster.SizeBefore = 300
	r.roster.Coverage.WithFeed[student.Fees] = 0
	holds := r.model.Plan(topTwo, r.roster, r.now.AddDate(-1, 0, 0)).Holds
	assert.Equal(t, []scoring.HoldRule{scoring.SmallRoster, scoring.TooEarly, scoring.ShortFeed(student.Fees)}, rulesIn(holds))
	assert.Contains(t, holds.Detail(), "in T2; T3 starts on")
}

func TestForcePassesEveryHoldThatLeavesSomethingToScoreWith(t *testing.T) {
	assert.False(t, scoring.Holds{}.Stop(false))
	assert.False(t, scoring.Holds{}.Stop(true))

	for rule, stopsWhenForced := range map[scoring.HoldRule]bool{
		scoring.EmptyRoster:               false,
		scoring.SmallRoster:               false,
		scoring.TooEarly:                  false,
		scoring.AbsencesOnly:              false,
		scoring.ShortFeed(student.Grades): false,
		scoring.NoModel:                   true,
		scoring.InputGap:                  true,
	} {
		alone := scoring.HeldBy(rule, "")
		assert.True(t, alone.Stop(false), rule)
		assert.Equal(t, stopsWhenForced, alone.Stop(true), rule)

		afterAnother := append(scoring.HeldBy(scoring.TooEarly, ""), alone...)
		assert.Equal(t, stopsWhenForced, afterAnother.Stop(true), rule)
	}
}
