package outbox

import (
	"strconv"
	"time"

	"termrisk/state"
)

// A batch's name starts with when it was made, so that names sort by age.
const batchTimeDigits = 13

func batchName(now time.Time) string {
	return strconv.FormatInt(now.UnixMilli(), 10) + state.NewToken()
}

func batchTime(name string) time.Time {
	millis, _ := strconv.ParseInt(name[:min(len(name), batchTimeDigits)], 10, 64)
	return time.UnixMilli(millis)
}
