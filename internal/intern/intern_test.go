package intern

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTextsAreNumberedInOrderOfFirstAppearance(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var table Table
	for _, distinct := range []int{5000, 10, 300} { // the table grows, is kept, and is given up
		numbers := map[string]int{}
		var texts []string
		for range 3 * distinct {
			text := strconv.Itoa(random.IntN(distinct))
			_, seen := numbers[text]
			if !seen {
				numbers[text] = len(texts)
				texts = append(texts, text)
			}
			number, added := table.Add([]byte(text))
			require.Equal(t, numbers[text], number)
			require.Equal(t, !seen, added)
		}
		require.Equal(t, texts, table.Texts)
		table.Reset()
	}
}

func TestTextsOutliveTheCallersBufferAndAReset(t *testing.T) {
	want := []string{"", "short", strings.Repeat("long", 2000)}
	var table Table
	for _, text := range want {
		buffer := []byte(text)
		table.Add(buffer)
		clear(buffer)
	}
	kept := slices.Clone(table.Texts)
	table.Reset()
	table.Add([]byte("another"))
	assert.Equal(t, want, kept)
}
