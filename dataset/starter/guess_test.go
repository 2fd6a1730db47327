package starter

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAFieldOfEveryFeedWeighsNoMoreInChoosingAHeaderThanAnother(t *testing.T) {
	for _, name := range []string{"student_id", "term", "course", "due_date"} {
		others := func(other string) bool { return other != name }
		assert.Len(t, slices.DeleteFunc(allColumnNames(), others), 1, name)
	}
}
