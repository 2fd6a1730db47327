package wire

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNumbersKeepTheirStoredBytes(t *testing.T) {
	for x, want := range map[float64][]byte{
		0:           {3},
		252:         {255},
		253:         {1, 0xa8, 0x8b, 0x03}, // 25,300 hundredths, doubled by zigzag, seven bits a byte
		0.5:         {1, 100},
		-0.01:       {1, 1},
		0.125:       {2, 0, 0, 0, 0, 0, 0, 0xc0, 0x3f}, // IEEE 754, lowest byte first
		math.Inf(1): {2, 0, 0, 0, 0, 0, 0, 0xf0, 0x7f},
	} {
		assert.Equal(t, want, AppendNumber(nil, x), "%g", x)
		r := NewReader(want)
		assert.Equal(t, x, r.Number())
	}
	assert.Equal(t, []byte{0}, AppendNumber(nil, math.NaN()))
	r := NewReader([]byte{0})
	assert.True(t, math.IsNaN(r.Number()))
}

func TestWholeNumbersAndTextsKeepTheirStoredBytes(t *testing.T) {
	assert.Equal(t, []byte{127}, AppendInt(nil, 127))
	assert.Equal(t, []byte{44 + 128, 2}, AppendInt(nil, 44+2*128))
	assert.Equal(t, []byte{2, 'h', 'i'}, AppendText(nil, "hi"))
}

func TestWhatIsWrittenIsReadBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		whole := random.Int() >> random.IntN(63) // of every length
		signed := int64(random.Uint64()) >> random.IntN(64)
		hundredths := float64(random.IntN(60_000)-30_000) / 100
		fraction := random.NormFloat64()

		data := AppendText(nil, "née")
		data = binary.AppendVarint(data, signed)
		data = AppendNumber(data, hundredths)
		data = AppendNumber(data, fraction)
		data = AppendInt(data, whole)

		r := NewReader(data)
		require.Equal(t, "née", r.String())
		require.Equal(t, signed, r.Signed())
		require.Equal(t, hundredths, r.Number())
		require.Equal(t, fraction, r.Number())
		require.Equal(t, whole, r.Int())
		require.False(t, r.More())
		require.NoError(t, r.Err())
	}
}

func TestDataCutShortAnywhereIsCorrupt(t *testing.T) {
	data := AppendInt(nil, 1<<20)
	data = AppendText(data, "text")
	data = AppendNumber(data, math.Pi)
	for size := range data {
		r := NewReader(data[:size])
		r.Int()
		r.Text()
		r.Number()
		assert.ErrorIs(t, r.Err(), ErrCorrupt, "%d bytes", size)
	}
}

func TestNothingIsReadAfterAFault(t *testing.T) {
	r := NewReader([]byte{9, 1, 2}) // a text of nine bytes, with two there
	assert.Nil(t, r.Text())
	assert.Zero(t, r.Int())
	assert.Zero(t, r.Byte())
	assert.False(t, r.More())
}
