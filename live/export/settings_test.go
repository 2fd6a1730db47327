package export

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestExportKeepsSeasonsOff(t *testing.T) {
	text, err := rulesOnly([]byte("seasons: false\n"), "")
	require.NoError(t, err)
	assert.Contains(t, string(text), "seasons: false\n")
}
