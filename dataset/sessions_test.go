package dataset_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/config"
	"termrisk/student"
)

func TestNobodyHasLeftWhileTheyCanStillJoinTheLastSession(t *testing.T) {
	f := open(t, "", files{"enrolment.csv": "student_id,term,status\nS,FA,enrolled\nO,FA,enrolled\nO,A,enrolled\n"})
	var err error
	f.Config, err = config.Parse([]byte("terms: [{id: FA, starts: 2024-08-26}, {id: SP, starts: 2025-01-13, sessions: [A, {id: B, starts: 2025-03-10}]}]"))
	require.NoError(t, err)
	for day, want := range map[int]student.Outcome{23: student.Censored, 25: student.Left} {
		f.Now = time.Date(2025, time.March, day, 0, 0, 0, 0, time.UTC)
		assert.Equal(t, want, row(t, f, "S", "FA").Outcome)
	}
}
