package loop_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"termrisk/internal/loop"
)

func TestAWaitEndsOnceInputPausesOrAfterTwoMinutes(t *testing.T) {
	secondsUntilOver := func(inputEndsAt int64) int64 {
		var input loop.Debounce[int64]
		for second := int64(1); ; second++ {
			input.Observe(min(second, inputEndsAt), time.Unix(second, 0))
			if input.Wait(time.Unix(second, 0)) {
				return second
			}
		}
	}
	assert.EqualValues(t, 12, secondsUntilOver(10))
	assert.EqualValues(t, 121, secondsUntilOver(1000))
}
