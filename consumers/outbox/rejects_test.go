package outbox

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnOffsetSetAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var set offsetSet
	has := map[int64]bool{}
	for range 2000 {
		offset := random.Int64N(500)
		require.Equal(t, !has[offset], set.add(offset), offset)
		has[offset] = true
	}
}

func TestOffsetsInARowTakeOneRange(t *testing.T) {
	var set offsetSet
	for offset := range int64(1000) {
		set.add(offset + 7)
	}
	require.Equal(t, offsetSet{{from: 7, to: 1007}}, set)
}
