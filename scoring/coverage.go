package scoring

import "termrisk/student"

// Coverage counts continuing students, and those among them who have each feed.
type Coverage struct {
	Continuing    int
	WithFeed      [student.FeedCount]int
	NeverAttended int
}

// Add counts one row.
func (c *Coverage) Add(row *student.Row) {
	if !row.Continuing {
		return
	}
	c.Continuing++
	if row.Covariates[student.AttendanceRate] == 0 {
		c.NeverAttended++
	}
	for feed, has := range row.HasFeed {
		if has {
			c.WithFeed[feed]++
		}
	}
}

// Merge adds other counts to these.
func (c *Coverage) Merge(other Coverage) {
	c.Continuing += other.Continuing
	c.NeverAttended += other.NeverAttended
	for feed, count := range other.WithFeed {
		c.WithFeed[feed] += count
	}
}

// Share is the share of continuing students who have a feed, or 0 if there are none.
func (c *Coverage) Share(feed student.Feed) float64 {
	return float64(c.WithFeed[feed]) / float64(max(c.Continuing, 1))
}
