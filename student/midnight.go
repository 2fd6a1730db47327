package student

import "time"

// OnWallClock gives the instant at which clocks in zone show what t shows. Every date becomes an
// instant here: where summer time starts at midnight a day has no 00:00, and time.Date, AddDate and
// ParseInLocation may then all answer with the day before.
func OnWallClock(t time.Time, zone *time.Location) time.Time {
	year, month, day := t.Date()
	hour, minute, second := t.Clock()
	moved := time.Date(year, month, day, hour, minute, second, t.Nanosecond(), zone)
	if moved.Day() == day || DayNumber(moved) > DayNumber(t) {
		return moved
	}
	_, change := moved.ZoneBounds()
	_, offsetBefore := moved.Zone()
	_, offsetAfter := change.Zone()
	return moved.Add(time.Duration(offsetAfter-offsetBefore) * time.Second)
}

// midnight is the first instant of a day in the college's zone. Months and days carry over, as in time.Date.
func (c *Calendar) midnight(year int, month time.Month, day int) time.Time {
	return OnWallClock(time.Date(year, month, day, 0, 0, 0, 0, time.UTC), c.Zone)
}

// afterStart is the midnight some months and days after a term's start.
func (c *Calendar) afterStart(term, months, days int) time.Time {
	year, month, day := c.Terms[term].Starts.Date()
	return c.midnight(year, month+time.Month(months), day+days)
}
