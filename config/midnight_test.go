package config_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/config"
	"termrisk/student"
)

func calendarIn(t *testing.T, zone, terms string) *student.Calendar {
	t.Helper()
	cfg, err := config.Parse([]byte("timezone: " + zone + "\ncensus_days: 14\nterms: [" + terms + "]"))
	require.NoError(t, err)
	return cfg.Rules.Calendar
}

func TestADayWithoutMidnightStartsWhenItsClocksDo(t *testing.T) {
	for zone, first := range map[string]string{
		"America/Santiago": "2024-09-08T01:00:00-03:00",
		"America/Havana":   "2024-03-10T01:00:00-04:00",
		"Atlantic/Azores":  "2024-03-31T01:00:00Z",
		"Asia/Beirut":      "2024-03-31T01:00:00+03:00",
	} {
		t.Run(zone, func(t *testing.T) {
			day, err := time.Parse(time.DateOnly, first[:len(time.DateOnly)])
			require.NoError(t, err)
			after := func(days int) string { return day.AddDate(0, 0, days).Format(time.DateOnly) }
			weekTwo := student.Moment{Term: 0, Week: 2}

			onTheDay := calendarIn(t, zone, "{id: T, starts: "+after(0)+"}")
			assert.Equal(t, first, onTheDay.Terms[0].Starts.Format(time.RFC3339))
			assert.Equal(t, 0, onTheDay.TermOn(day.Date()))
			assert.Equal(t, student.NoTerm, onTheDay.TermOn(day.AddDate(0, 0, -1).Date()))
			assert.Equal(t, after(14)+" 00:00:00", onTheDay.Census(0).Format(time.DateTime))
			assert.Equal(t, after(14)+" 00:00:00", onTheDay.TimeOf(weekTwo).Format(time.DateTime))
			assert.Equal(t, 0, onTheDay.TermOn(day.AddDate(1, 0, -1).Date()))
			assert.Equal(t, student.NoTerm, onTheDay.TermOn(day.AddDate(1, 0, 0).Date()))

			earlier := calendarIn(t, zone, "{id: T, starts: "+after(-14)+"}")
			assert.Equal(t, first, earlier.Census(0).Format(time.RFC3339))
			assert.Equal(t, first, earlier.TimeOf(weekTwo).Format(time.RFC3339))
		})
	}
}
