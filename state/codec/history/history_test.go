package history_test

import (
	"encoding/hex"
	"math"
	"testing"
	"time"

	"github.com/klauspost/compress/s2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/internal/wire"
	"termrisk/state/codec/history"
	"termrisk/student"
)

// A chunk that release 29c42d1 stored, with the layout and the row in it. Past scores cannot be made
// again, so every later release must read it.
const (
	storedChunk = "b102f43001010572756e2d31fb98d7e7c53201e101617474656e64616e636520677061206770615f6368616e67652063756d756c617469" +
		"76655f677061206372656469747320706173735f72617465206466775f636f756e74206d6f6e7468735f696e5f61727265617273207465" +
		"726d735f61776179206561726c6965725f63726564697473206d65616e5f7465726d5f6372656469747320637265646974735f6368616e" +
		"6765207465726d735f73696e63655f677261646520726563656e745f617474656e64616e636520746f74616c5f7465726d735f61776179" +
		"2066697273745f7465726d5f6d6f6e74683b61676520746f776e025331030402b0726891ed7cbf3f2a8b030004417274730002abaaaaaa" +
		"aaaa0a400131060708090a0b0c0d0e0f1011120016054c656564730002533202000300"
	storedLayout = "attendance gpa gpa_change cumulative_gpa credits pass_rate dfw_count months_in_arrears terms_away earlier_cred" +
		"its mean_term_credits credits_change terms_since_grade recent_attendance total_terms_away first_term_month;age" +
		" town"
	storedRow = "8b030004417274730002abaaaaaaaaaa0a400131060708090a0b0c0d0e0f1011120016054c6565647300"
)

func unhex(t testing.TB, text string) []byte {
	stored, err := hex.DecodeString(text)
	require.NoError(t, err)
	return stored
}

func newChunk(t *testing.T) *history.Chunk {
	return &history.Chunk{
		Run: "run-1", Time: time.UnixMilli(1736726400123), Boundary: true, Layout: storedLayout,
		Entries: []history.Entry{
			{Student: "S1", Flag: student.Flag{Sequence: 3, State: student.Raised}, Index: 4, Hazard: 0.123, Packed: unhex(t, storedRow)},
			{Student: "S2", Flag: student.Flag{Sequence: 2, State: student.Cleared}, Packed: []byte{}},
		},
	}
}

func encode(c *history.Chunk) []byte {
	plain := c.AppendHead(nil)
	for i := range c.Entries {
		plain = c.Entries[i].Append(plain)
	}
	return plain
}

// uncompressed is what is compared, as the compressor's output may differ between processors.
func uncompressed(t testing.TB) []byte {
	plain, err := s2.Decode(nil, unhex(t, storedChunk))
	require.NoError(t, err)
	return plain
}

func TestAChunkIsStoredAsItWasReleased(t *testing.T) {
	assert.Equal(t, uncompressed(t), encode(newChunk(t)))
	chunk, err := history.Read(unhex(t, storedChunk))
	require.NoError(t, err)
	assert.Equal(t, newChunk(t), chunk)
}

func TestAPastRowIsReadUnderTodaysRules(t *testing.T) {
	rules := &student.Rules{Attributes: []student.Attribute{{Name: "added"}, {Name: "town"}}}
	chunk := newChunk(t)
	row, err := chunk.Row(&chunk.Entries[0], rules)
	require.NoError(t, err)
	assert.Equal(t, "S1", row.Student)
	assert.Equal(t, 4, row.Index)
	assert.Equal(t, "Arts", row.Group)
	assert.True(t, math.IsNaN(row.Covariates[student.AttendanceRate]))
	assert.Equal(t, 10.0/3, row.Covariates[student.GPA])
	assert.Equal(t, 15.0, row.Covariates[student.FirstTermMonth])
	assert.True(t, row.Attributes[0].Missing())
	assert.Equal(t, "Leeds", row.Attributes[1].Text)
}

func TestWhatCannotBeReadIsRefused(t *testing.T) {
	plain := uncompressed(t)
	_, err := history.Read(unhex(t, storedChunk)[:20])
	assert.ErrorIs(t, err, wire.ErrCorrupt)
	_, err = history.Read(history.Pack(plain[:len(plain)-1]))
	assert.ErrorIs(t, err, wire.ErrCorrupt)
	plain[0] = 2
	_, err = history.Read(history.Pack(plain))
	assert.EqualError(t, err, "the stored history has format 2, and this release reads format 1")
}

func TestEntriesAreDroppedByStudentAndTime(t *testing.T) {
	earlier, later := newChunk(t), newChunk(t)
	later.Time = earlier.Time.Add(time.Hour)
	stored := [][]byte{history.Pack(encode(earlier)), history.Pack(encode(later))}
	for _, c := range []struct {
		name    string
		drop    func(id []byte, unixNanos int64) bool
		want    [][]history.Entry
		dropped bool
	}{
		{"nothing", func([]byte, int64) bool { return false }, [][]history.Entry{earlier.Entries, later.Entries}, false},
		{"a student", func(id []byte, _ int64) bool { return string(id) == "S2" }, [][]history.Entry{earlier.Entries[:1], later.Entries[:1]}, true},
		{"a whole chunk", func(_ []byte, at int64) bool { return at == earlier.Time.UnixNano() }, [][]history.Entry{later.Entries}, true},
	} {
		var kept [][]byte
		dropped := false
		for _, packed := range stored {
			chunk, err := history.Read(packed)
			require.NoError(t, err)
			dropped = chunk.Drop(c.drop) || dropped
			if packed = chunk.Pack(); packed != nil {
				kept = append(kept, packed)
			}
		}
		var got [][]history.Entry
		for _, packed := range kept {
			chunk, err := history.Read(packed)
			require.NoError(t, err)
			got = append(got, chunk.Entries)
		}
		assert.Equal(t, c.want, got, c.name)
		assert.Equal(t, c.dropped, dropped, c.name)
	}
}

// Any bytes are either refused or read as a chunk that is stored and read back the same.
func FuzzChunk(f *testing.F) {
	f.Add(uncompressed(f))
	f.Add(uncompressed(f)[:20])
	f.Fuzz(func(t *testing.T, plain []byte) {
		chunk, err := history.Read(history.Pack(plain))
		if err != nil {
			return
		}
		again, err := history.Read(history.Pack(encode(chunk)))
		require.NoError(t, err)
		require.Equal(t, encode(chunk), encode(again))
	})
}
