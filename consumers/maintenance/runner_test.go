package maintenance_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/app"
	"termrisk/internal/testbed"
)

func TestMaintenanceRunsOnceAmongReplicasAndAcrossATakeover(t *testing.T) {
	t.Parallel()
	b := testbed.New(t, testbed.YearlyCollege+"retention: {years: 2}")
	b.ServeYears().Stop()
	d := b.Deployment()
	measured := func() (terms []string) {
		for _, record := range b.Hear().Runs {
			if record["status"] == "measured" {
				terms = append(terms, record["term"].(string))
			}
		}
		return terms
	}
	first := b.ServeStepped(app.Options{})
	b.Advance(3 * time.Second)
	b.ServeStepped(app.Options{})
	b.Advance(5 * time.Second)
	assert.Empty(t, measured(), "input has not been quiet for long")
	b.Until(func() bool {
		view, err := d.Journal.Sync(t.Context())
		return err == nil && view.Expired != nil
	})
	assert.Equal(t, []string{"T1", "T2", "T3", "T4"}, measured())
	cards, err := d.Reader.Scorecards(t.Context())
	require.NoError(t, err)
	require.NotNil(t, cards[3].RunResult, "runs are measured before their leavers expire")
	assert.Equal(t, []int{18, 8}, []int{cards[3].Students, cards[3].Departures})

	first.Stop()
	b.OpenTerm("T5", true)
	b.Advance(time.Minute)
	assert.Empty(t, d.Reader.Unmeasured(d.Journal.View(), time.Now()))
	assert.Len(t, measured(), 4)
}
