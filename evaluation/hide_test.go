package evaluation

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWhatIsHiddenCannotBeHadBySubtraction(t *testing.T) {
	for name, c := range map[string]struct{ sizes, shown, hidden []int }{
		"none is small":               {[]int{40, 10, 25}, []int{40, 10, 25}, nil},
		"one takes the next with it":  {[]int{40, 1, 90, 25}, []int{40, 90}, []int{1, 25}},
		"an empty one does too":       {[]int{0, 12, 30}, []int{30}, []int{0, 12}},
		"several are too few as well": {[]int{2, 3, 50, 4, 20}, []int{50}, []int{2, 3, 4, 20}},
		"several cover each other":    {[]int{6, 50, 7, 20}, []int{50, 20}, []int{6, 7}},
		"one of two leaves nothing":   {[]int{500, 9}, nil, []int{500, 9}},
	} {
		shown, hidden := HideSmall(c.sizes, func(size int) int { return size })
		assert.Equal(t, c.shown, shown, name)
		assert.Equal(t, c.hidden, hidden, name)
	}
}
