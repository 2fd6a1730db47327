package scorer

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestAHeldRunIsTriedAgainOnceInputPausesOrAfterTwoMinutes(t *testing.T) {
	secondsUntilDue := func(inputEndsAt int64) int64 {
		var r retry
		for second := int64(1); ; second++ {
			if r.due(circumstances{appended: min(second, inputEndsAt)}, time.Unix(second, 0), true) {
				return second
			}
		}
	}
	assert.EqualValues(t, 12, secondsUntilDue(10))
	assert.EqualValues(t, 121, secondsUntilDue(1000))
}

func TestAHeldRunIsTriedOnceUnderTheSameCircumstances(t *testing.T) {
	var r retry
	first, second := circumstances{model: "first"}, circumstances{model: "second"}
	r.due(first, time.Unix(0, 0), true)
	r.due(first, time.Unix(2, 0), true)
	r.noteTried("request")

	r.due(first, time.Unix(500, 0), true)
	assert.True(t, r.tried["request"])

	r.due(second, time.Unix(501, 0), true)
	assert.True(t, r.due(second, time.Unix(503, 0), true))
	assert.False(t, r.tried["request"])
}
