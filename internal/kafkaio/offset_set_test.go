package kafkaio_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"termrisk/internal/kafkaio"
)

func TestAnOffsetSetAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var set kafkaio.OffsetSet
	has := map[int64]bool{}
	for range 2000 {
		offset := random.Int64N(500)
		require.Equal(t, !has[offset], set.Add(offset), offset)
		has[offset] = true
	}
}

func TestOffsetsInARowTakeOneRange(t *testing.T) {
	var set kafkaio.OffsetSet
	for offset := range int64(1000) {
		set.Add(offset + 7)
	}
	require.Len(t, set, 1)
}
