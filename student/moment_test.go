package student_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/student"
)

func TestMomentsAreOrderedByTermAndThenWeek(t *testing.T) {
	want := []student.Moment{student.BoundaryOf(0), {Term: 0, Week: 12}, student.BoundaryOf(1), {Term: 1, Week: 2}}
	moments := []student.Moment{want[3], want[1], want[2], want[0]}
	slices.SortFunc(moments, student.Moment.Compare)
	assert.Equal(t, want, moments)
	assert.True(t, want[2].IsBoundary())
	assert.False(t, want[3].IsBoundary())
}

func TestAMomentIsALocalMidnightEvenAfterTheClocksChange(t *testing.T) {
	zone, err := time.LoadLocation("Europe/London")
	require.NoError(t, err)
	calendar := student.NewCalendar([]student.Term{{ID: "FA", Starts: time.Date(2024, 10, 1, 0, 0, 0, 0, zone)}}, zone, 14)
	for week, want := range map[int]string{0: "2024-10-01T00:00:00+01:00", 2: "2024-10-15T00:00:00+01:00", 4: "2024-10-29T00:00:00Z"} {
		assert.Equal(t, want, calendar.TimeOf(student.Moment{Week: week}).Format(time.RFC3339))
	}
}
