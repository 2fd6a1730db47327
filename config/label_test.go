package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/config"
	"termrisk/state/codec/roster"
)

func withAttribute(t *testing.T, keys string) (*config.Config, error) {
	path := filepath.Join(t.TempDir(), "termrisk.yaml")
	text := "terms: [{id: A, starts: 2024-09-01}]\nattributes:\n  hs_gpa: {type: number, " + keys + "}\n"
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return config.Load(path)
}

func TestALabelChangesOnlyWhatAnAttributeIsCalled(t *testing.T) {
	plain, err := withAttribute(t, "domain: academic")
	require.NoError(t, err)
	labelled, err := withAttribute(t, "domain: academic, label: high-school GPA")
	require.NoError(t, err)

	assert.Equal(t, "hs GPA", plain.Rules.DisplayName("hs_gpa"))
	assert.Equal(t, "high-school GPA", labelled.Rules.DisplayName("hs_gpa"))
	assert.Equal(t, "months in arrears", labelled.Rules.DisplayName("months_in_arrears"))
	assert.Equal(t, roster.RulesHash(plain.Rules), roster.RulesHash(labelled.Rules))
}

func TestALabelIsOneShortLine(t *testing.T) {
	for _, label := range []string{`"two\nlines"`, strings.Repeat("é", 101)} {
		_, err := withAttribute(t, "domain: academic, label: "+label)
		assert.ErrorContains(t, err, "hs_gpa needs a label of one line")
	}
}

func TestOnlyAnEconomicAttributeCanStopBeingPrivate(t *testing.T) {
	hidden, err := withAttribute(t, "domain: economic")
	require.NoError(t, err)
	shown, err := withAttribute(t, "domain: economic, shown: true")
	require.NoError(t, err)
	assert.True(t, hidden.Rules.Attributes[0].Private())
	assert.False(t, shown.Rules.Attributes[0].Private())
	assert.Equal(t, roster.RulesHash(hidden.Rules), roster.RulesHash(shown.Rules))

	for _, keys := range []string{"domain: social", "audit_only: true"} {
		_, err := withAttribute(t, keys+", shown: true")
		assert.ErrorContains(t, err, "hs_gpa cannot be shown")
	}
}
