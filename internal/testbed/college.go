package testbed

import (
	"encoding/csv"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"termrisk/config"
	"termrisk/dataset"
	"termrisk/live/admin"
	"termrisk/scoring"
	"termrisk/simulate"
	"termrisk/student"
)

// College is a data folder that a test can cut into parts.
type College struct {
	*dataset.Folder
	YAML string
	t    testing.TB
}

// Simulated returns a simulated college.
func Simulated(t testing.TB, options simulate.Options) *College {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "college")
	require.NoError(t, simulate.Write(t.Context(), dir, options))
	return OpenCollege(t, dir)
}

// OpenCollege opens a data folder.
func OpenCollege(t testing.TB, dir string) *College {
	t.Helper()
	yaml, err := os.ReadFile(filepath.Join(dir, "termrisk.yaml"))
	require.NoError(t, err)
	cfg, err := config.Parse(yaml)
	require.NoError(t, err)
	return &College{&dataset.Folder{Dir: dir, Config: cfg, Now: time.Now()}, string(yaml), t}
}

// Fit fits a model of some kind on the whole folder.
func (c *College) Fit(kind string) *scoring.Model {
	c.t.Helper()
	table, err := c.Table(c.t.Context())
	require.NoError(c.t, err)
	model, err := scoring.FitTable(c.t.Context(), table, math.MaxInt, scoring.FitOptions{Kind: kind})
	require.NoError(c.t, err)
	return model
}

// Where copies the folder with only the rows that keep accepts.
func (c *College) Where(keep func(feed student.Feed, cell func(column string) string) bool) *College {
	c.t.Helper()
	dir := c.t.TempDir()
	require.NoError(c.t, os.WriteFile(filepath.Join(dir, "termrisk.yaml"), []byte(c.YAML), 0o600))
	for feed := range student.FeedCount {
		in, err := os.Open(filepath.Join(c.Dir, feed.String()+".csv"))
		if os.IsNotExist(err) {
			continue
		}
		require.NoError(c.t, err)
		rows, err := csv.NewReader(in).ReadAll()
		require.NoError(c.t, err)
		kept := slices.DeleteFunc(rows[1:], func(row []string) bool {
			return !keep(feed, func(column string) string { return row[slices.Index(rows[0], column)] })
		})
		out, err := os.Create(filepath.Join(dir, feed.String()+".csv"))
		require.NoError(c.t, err)
		require.NoError(c.t, csv.NewWriter(out).WriteAll(rows[:1+len(kept)]))
		require.NoError(c.t, out.Close())
		require.NoError(c.t, in.Close())
	}
	return OpenCollege(c.t, dir)
}

// Between copies the folder with the rows dated from one term's start to another's. An empty first
// term is the beginning.
func (c *College) Between(from, to string) *College {
	c.t.Helper()
	start := func(id string) string {
		if id == "" {
			return ""
		}
		calendar := c.Config.Rules.Calendar
		return calendar.Terms[calendar.Find(id)].Starts.UTC().Format(time.RFC3339)
	}
	from, to = start(from), start(to)
	return c.Where(func(_ student.Feed, cell func(string) string) bool { return from <= cell("time") && cell("time") < to })
}

// Publish sends a folder to the input topics.
func (b *Bed) Publish(c *College) {
	b.t.Helper()
	_, err := admin.Publish(b.patient(), b.Config, c.Messages)
	require.NoError(b.t, err)
}

// RequireScoredAs fails unless a subscriber holds exactly the hazards and flags that scoring the folder gives.
func (h *Heard) RequireScoredAs(c *College, model *scoring.Model, term string) {
	c.t.Helper()
	moment := student.BoundaryOf(c.Config.Rules.Calendar.Find(term))
	roster, err := c.Roster(c.t.Context(), moment.Term)
	require.NoError(c.t, err)
	require.NotEmpty(c.t, roster)
	require.Len(c.t, h.Scores, len(roster))
	var flagged []string
	plan := model.Plan(c.Config.Policy, model.ScoreRoster(moment, roster), c.Now)
	for _, r := range model.Rank(plan, roster) {
		s := h.Scores[r.Student]
		require.Equal(c.t, []any{term, r.Index, r.Group, r.Hazard, r.Flagged}, []any{s.Term, s.TermIndex, s.Group, s.Hazard, s.Flagged}, r.Student)
		if r.Flagged {
			flagged = append(flagged, r.Student)
		}
	}
	slices.Sort(flagged)
	require.Equal(c.t, flagged, h.Flagged)
}

// File returns the text of one of the folder's files.
func (c *College) File(name string) string {
	c.t.Helper()
	text, err := os.ReadFile(filepath.Join(c.Dir, name))
	require.NoError(c.t, err)
	return string(text)
}
