package trees

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFewValuesAreCutHalfwayBetweenNeighbours(t *testing.T) {
	assert.Equal(t, []float32{1.5, 3}, cutsOf([]float32{4, 2, 1, 2}))
	assert.Empty(t, cutsOf([]float32{7, 7}))
}

func TestManyValuesAreCutIntoEqualBins(t *testing.T) {
	values := make([]float32, 10*maxBins)
	for i := range values {
		values[i] = float32(i)
	}
	cuts := cutsOf(values)
	require.Len(t, cuts, maxBins-1)
	for k, cut := range cuts {
		assert.Equal(t, float32(10*k)+9.5, cut)
	}
}

func TestACutPartsValuesThatHaveNoFloatBetweenThem(t *testing.T) {
	low := math.Nextafter32(1, 2) // its last bit is odd, so the midpoint rounds up
	high := math.Nextafter32(low, 2)
	assert.Equal(t, []float32{low}, cutsOf([]float32{low, high}))
}
