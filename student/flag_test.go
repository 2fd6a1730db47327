package student_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"termrisk/student"
)

func TestAFlagsChangesAlternateAndTheFirstRaises(t *testing.T) {
	for _, c := range []struct {
		changes            int64
		state              string
		raised, everRaised bool
	}{
		{0, "cleared", false, false},
		{1, "raised", true, true},
		{2, "cleared", false, true},
		{3, "raised", true, true},
	} {
		flag := student.FlagAfter(c.changes)
		assert.Equal(t, c.changes, flag.Sequence)
		assert.Equal(t, c.state, flag.State.String())
		assert.Equal(t, c.raised, flag.IsRaised())
		assert.Equal(t, c.everRaised, flag.EverRaised())
	}
}
