package messages_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/internal/kafkaio"
	"termrisk/internal/wire"
	"termrisk/state/codec/messages"
)

func TestMessagesComeBackWholeWithANewTimestamp(t *testing.T) {
	var batch messages.Batch
	assert.Nil(t, batch.Pack())
	batch.Add(&kafkaio.Message{Key: []byte("S1"), Value: []byte("{}"), Time: 1, Headers: []kafkaio.Header{{Key: "ce_id", Value: []byte("a-1")}}})
	batch.Add(&kafkaio.Message{Key: []byte("S2"), Value: []byte("[]"), Time: 2})

	var got []string
	require.NoError(t, messages.Unpack(batch.Pack(), time.Unix(0, 9), func(m *kafkaio.Message) error {
		got = append(got, fmt.Sprintf("%s %s %s %d", m.Key, m.Value, m.Headers, m.Time))
		return nil
	}))
	assert.Equal(t, []string{"S1 {} [{ce_id a-1}] 9", "S2 [] [] 9"}, got)

	cutShort := batch[:len(batch)-2].Pack()
	assert.ErrorIs(t, messages.Unpack(cutShort, time.Time{}, func(*kafkaio.Message) error { return nil }), wire.ErrCorrupt)
}
