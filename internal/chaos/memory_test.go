package chaos

import (
	"context"
	"fmt"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"termrisk/internal/testbed/servers"
	"termrisk/live/admin"
	"termrisk/student"
)

// sendTerm publishes the grades and attendance of term T0, stamped around a moment.
func (c *college) sendTerm(students, meetings int, at time.Time) {
	_, err := admin.Publish(c.t.Context(), c.Config, func(_ context.Context, emit func(student.Feed, []byte, []byte) error) (err error) {
		for n := 0; err == nil && n < students*meetings; n++ {
			id := fmt.Appendf(nil, "student-%07d", n%students)
			head := fmt.Sprintf(`{"student_id":"%s","term":"T0","time":%q`, id, at.Add(time.Duration(n%997)*time.Second).Format(time.RFC3339))
			err = emit(student.Attendance, id, fmt.Appendf(nil, `%s,"course":"C%d","meeting":"%d","status":"present"}`, head, n/students%5, n/students/5))
		}
		for n := 0; err == nil && n < students; n++ {
			id := fmt.Appendf(nil, "student-%07d", n)
			err = emit(student.Grades, id, fmt.Appendf(nil, `{"student_id":"%s","term":"T0","time":%q,"course":"C1","grade":%g}`, id, at.Format(time.RFC3339), float64(n%401)/100))
		}
		for n := 0; err == nil && n < 2*students; n++ {
			id := fmt.Appendf(nil, "student-%07d", n/2)
			err = emit(student.Enrolment, id, fmt.Appendf(nil, `{"student_id":"%s","term":"T%d","time":%q,"status":"enrolled","group":"Arts"}`, id, n%2, at.Format(time.RFC3339)))
		}
		return err
	})
	require.NoError(c.t, err)
}

func TestThirtyNightlyResendsRaiseNoFlagAndAtMostDoubleRedis(t *testing.T) {
	redis := servers.StartRedis(t, servers.RedisConfig{})
	c := newCollege(t, redis.Address, 0)
	c.serve()
	used := func() int {
		c.Settle()
		bytes, err := strconv.Atoi(redis.InfoMap(t.Context(), "memory").Item("Memory", "used_memory_dataset"))
		require.NoError(t, err)
		return bytes
	}
	// The nights straddle T1's start, the worst case: each fact must also be kept as it stood then.
	night := c.Config.Rules.Calendar.Terms[1].Starts.AddDate(0, 0, -15)
	c.sendTerm(2000, 100, night)
	c.OpenTerm("T1", false)
	before := used()
	changes := len(c.Hear().Changes)
	for range 30 {
		night = night.AddDate(0, 0, 1)
		c.sendTerm(2000, 100, night)
		c.Settle()
	}
	after := used()
	t.Logf("Redis grew from %d to %d bytes", before, after)
	require.LessOrEqual(t, after, 2*before)
	require.Equal(t, 300, changes)
	require.Len(t, c.Hear().Changes, changes)
}

func TestABacklogWaitsInKafkaWhileRedisOrKafkaIsSlow(t *testing.T) {
	redis := servers.StartRedis(t, servers.RedisConfig{})
	c := newCollege(t, redis.Address, 0)
	service := c.serve()
	redis.Signal(syscall.SIGSTOP)
	c.sendTerm(20_000, 250, time.Now()) // over 600 MB of records
	require.Less(t, service.PeakMegabytes(), 200)

	redis.Signal(syscall.SIGCONT)
	for range 4 {
		time.Sleep(200 * time.Millisecond)
		require.NoError(t, brokers[1].Signal(syscall.SIGSTOP))
		time.Sleep(time.Second)
		require.NoError(t, brokers[1].Signal(syscall.SIGCONT))
	}
	require.Equal(t, 20_000, c.OpenTerm("T1", false).Scored)
	t.Log("peak:", service.PeakMegabytes(), "MB")
	require.Less(t, service.PeakMegabytes(), 500)
}
