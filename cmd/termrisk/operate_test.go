package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/app/demo"
	"termrisk/dataset"
	"termrisk/internal/testbed"
	"termrisk/live/admin"
	"termrisk/live/query"
	"termrisk/student"
)

// operated is a deployment that is driven through the commands alone.
type operated struct {
	*testbed.Bed
	t   *testing.T
	url string
}

type logFile struct {
	sync.Mutex
	text strings.Builder
}

func (l *logFile) Write(p []byte) (int, error) {
	l.Lock()
	defer l.Unlock()
	return l.text.Write(p)
}

func (l *logFile) String() string {
	l.Lock()
	defer l.Unlock()
	return l.text.String()
}

func operate(t *testing.T, folder string, serveFlags ...string) *operated {
	t.Helper()
	rules, err := os.ReadFile(filepath.Join(folder, "termrisk.yaml"))
	require.NoError(t, err)
	o, log, root := &operated{Bed: testbed.New(t, string(rules)), t: t}, &logFile{}, newRoot()
	root.SetArgs(append([]string{"serve", "--config", o.ConfigPath}, serveFlags...))
	root.SetErr(log)
	ctx, stop := context.WithCancel(t.Context())
	stopped := make(chan error)
	go func() { stopped <- root.ExecuteContext(ctx) }()
	t.Cleanup(func() {
		stop()
		assert.NoError(t, <-stopped)
		assert.NotRegexp(t, `S\d{7}`, log.String(), "a student id is in the log")
	})
	address := regexp.MustCompile(`"address":"([^"]+)"`)
	require.Eventually(t, func() bool { return address.MatchString(log.String()) }, testbed.Patience, 10*time.Millisecond, log)
	o.url = "http://" + address.FindStringSubmatch(log.String())[1]
	return o
}

func (o *operated) run(args ...string) result {
	o.t.Helper()
	return run(o.t, append(args, "--config", o.ConfigPath)...)
}

func (o *operated) try(args ...string) result {
	return try(o.t, append(args, "--config", o.ConfigPath)...)
}

func (o *operated) student(id string) (s query.Student) {
	require.NoError(o.t, json.Unmarshal([]byte(o.run("student", id, "--json").stdout), &s))
	return s
}

func (o *operated) flagged() (ids []string) {
	for _, row := range o.run("flags").rows(o.t) {
		ids = append(ids, row["student_id"])
	}
	return slices.Sorted(slices.Values(ids))
}

// openAsPreviewed does not wait for the input first: that is the preview's job.
func (o *operated) openAsPreviewed(term string) map[string]string {
	t := o.t
	previewed, changes := o.run("preview", term), o.run("preview", term, "--show", "changes").rows(t)
	before := o.Hear()
	opened := o.run("open-term", term)
	require.Equal(t, opened.stdout, previewed.stdout)
	after := o.Hear()
	var foretold, told []string
	for _, c := range changes {
		foretold = append(foretold, c["student_id"]+" "+c["change"]+" "+c["reasons"])
	}
	for _, c := range after.Changes {
		if c.Sequence > len(before.Of(c.Student)) {
			var reasons []string
			for i := 0; c.Change == "raised" && i < len(c.Reasons); i++ {
				reasons = append(reasons, c.Reasons[i].Sentence)
			}
			told = append(told, c.Student+" "+c.Change+" "+strings.Join(reasons, " "))
		}
	}
	require.NotEmpty(t, told)
	assert.ElementsMatch(t, told, foretold)
	assert.Equal(t, after.Flagged, o.flagged())
	return opened.rows(t)[0]
}

func TestSixTermsOfOperation(t *testing.T) {
	work := t.TempDir()
	folder, firstModel, secondModel := filepath.Join(work, "college"), filepath.Join(work, "first.json"), filepath.Join(work, "second.json")
	run(t, "simulate", "--students", "1500", "--intakes", "5", "--totals", "--seed", "4", "--out", folder)
	o := operate(t, folder)
	terms := o.Config.Rules.Calendar.Terms
	timeline, err := demo.ReadTimeline(t.Context(), &dataset.Folder{Dir: folder, Config: o.Config, Now: time.Now()})
	require.NoError(t, err)
	streamUntil := func(moment time.Time) {
		var records demo.Timeline
		records, timeline = timeline.Cut(moment)
		_, err := admin.Publish(t.Context(), o.Config, records.Records())
		require.NoError(t, err)
	}

	// With no model the service ingests and holds; a push releases the run.
	streamUntil(terms[4].Starts)
	assert.Contains(t, o.run("preview", terms[4].ID).stdout, "held,0,0,0,0,0,0,,there is no model yet")
	require.ErrorContains(t, o.try("open-term", terms[4].ID).err, "no model yet")
	o.run("fit", "--out", firstModel, "--through", terms[2].ID)
	previewed := o.run("preview", terms[4].ID, "--candidate", firstModel).rows(t)[1]
	first := strings.TrimSpace(o.run("model", "push", firstModel).stdout)
	o.Await(func(s *query.Status) bool { return s.OpenTerm != nil })
	assert.Equal(t, previewed, o.run("open-term", terms[4].ID).rows(t)[0])

	// In mid-term nobody has registered for the next, and only an assumed roster gives an early look.
	streamUntil(terms[4].Starts.AddDate(0, 2, 0))
	early := o.run("preview", terms[5].ID)
	assert.Equal(t, "held", early.rows(t)[0]["status"])
	assert.Contains(t, early.stderr, "--assume-enrolled")
	early = o.run("preview", terms[5].ID, "--assume-enrolled")
	assert.Equal(t, fmt.Sprint(len(o.Hear().Scores)), early.rows(t)[0]["scored"])
	assert.Contains(t, early.rows(t)[0]["detail"], "the grades feed covers 0%")

	streamUntil(terms[5].Starts)
	o.openAsPreviewed(terms[5].ID)
	corrected := correctLate(o, terms[4].ID)

	streamUntil(terms[6].Starts)
	o.openAsPreviewed(terms[6].ID)

	// A model that is fitted on live state waits until it is activated, and then for the boundary.
	o.run("fit", "--out", secondModel)
	second := strings.TrimSpace(o.run("model", "push", secondModel, "--no-activate").stdout)
	require.NotEqual(t, first, second)
	streamUntil(terms[7].Starts)
	assert.NotEmpty(t, o.run("preview", terms[7].ID, "--candidate", second, "--show", "disagreements").rows(t))
	require.Equal(t, first, o.run("preview", terms[7].ID).rows(t)[0]["model"])
	o.run("model", "activate", second)
	assert.Equal(t, first, o.Settle().Model)
	assert.Equal(t, second, o.openAsPreviewed(terms[7].ID)["model"])
	models := o.run("model", "list").rows(t)
	assert.Equal(t, []string{first, "0", terms[4].ID + " " + terms[5].ID + " " + terms[6].ID, second, "1"},
		[]string{models[0]["model"], models[0]["active"], models[0]["scored_terms"], models[1]["model"], models[1]["active"]})
	require.ErrorContains(t, o.try("model", "activate", "logistic-0").err, "model list")

	erased := slices.DeleteFunc(o.flagged(), func(id string) bool { return id == corrected })[0]
	assert.Contains(t, o.run("erase", erased).stdout, o.Config.Topics.Changes)
	require.ErrorIs(t, o.try("student", erased).err, query.ErrErased)
	assert.NotContains(t, o.flagged(), erased)

	for _, term := range terms[8:] {
		streamUntil(term.Starts)
		o.openAsPreviewed(term.ID)
	}
	require.ErrorContains(t, o.try("preview", terms[8].ID).err, "earlier term")
	checkExplanations(o)
	exported := checkExport(o, filepath.Join(work, "export"), terms[9].ID)
	assert.NotContains(t, run(t, "table", "--data", exported).stdout, erased)
	checkScorecards(o, exported)

	o.run("erase", erased, "--lift")
	require.ErrorIs(t, o.try("student", erased).err, query.ErrUnknown, "lifting brings nothing back")
	require.ErrorContains(t, o.try("erase", erased, "--lift").err, "not erased")
}

// correctLate fails the unflagged student who is nearest a flag, and finds that in their record.
func correctLate(o *operated, term string) (id string) {
	t, scores := o.t, o.Hear().Scores
	for other, s := range scores {
		if !s.Flagged && s.Covariates["gpa"] != nil && s.Hazard > scores[id].Hazard {
			id = other
		}
	}
	o.Send(o.Config.Topics.Of(student.Grades), fmt.Sprintf(`{"student_id":%q,"term":%q,"course":"LATE1","grade":"F","credits":30}`, id, term))
	o.Settle()
	record := o.student(id)
	last := record.Scores[len(record.Scores)-1]
	assert.True(t, last.Flagged && record.Flagged && !last.Boundary)
	assert.Equal(t, query.Split{Corrected: *last.Hazard - scores[id].Hazard}, *last.Change)
	assert.Contains(t, o.run("student", id, "--show", "facts").stdout, "course=LATE1 credits=30 grade=F")
	assert.Equal(t, o.Hear().Flagged, o.flagged())
	return id
}

// checkExplanations holds records against what a subscriber heard.
func checkExplanations(o *operated) {
	t, heard := o.t, o.Hear()
	var moved query.Split
	for _, id := range heard.Flagged[:15] {
		var told, recorded []string
		for _, c := range heard.Of(id) {
			told = append(told, fmt.Sprint(c.Term, c.Change == "raised", orNaN(c.Hazard)))
		}
		var before query.Score
		flagged := false
		for _, s := range o.student(id).Scores {
			require.True(t, s.Reproduced)
			if s.Flagged != flagged {
				recorded, flagged = append(recorded, fmt.Sprint(s.Term, s.Flagged, orNaN(s.Hazard))), s.Flagged
			}
			if c := s.Change; c != nil {
				assert.InDelta(t, (*s.Hazard-*s.Threshold)-(*before.Hazard-*before.Threshold), c.Corrected+c.Behaviour+c.Baseline+c.Model+c.Threshold, 1e-12)
				assert.Equal(t, s.Model != before.Model, c.Model != 0)
				moved.Behaviour, moved.Baseline, moved.Model = moved.Behaviour+c.Behaviour, moved.Baseline+c.Baseline, moved.Model+c.Model
			}
			if s.Hazard != nil {
				before = s
			}
		}
		assert.Equal(t, told, recorded)
	}
	assert.NotContains(t, []float64{moved.Behaviour, moved.Baseline, moved.Model}, 0.0)
}

func checkExport(o *operated, dir, term string) string {
	t := o.t
	o.run("export", "--out", dir)
	require.ErrorContains(t, o.try("export", "--out", dir).err, "not empty")
	files, err := filepath.Glob(filepath.Join(dir, "*"))
	require.NoError(t, err)
	require.Len(t, files, 4+3, "the four simulated feeds, with the rules, the model and the erasure")
	for _, path := range append(files, dir) {
		info, err := os.Stat(path)
		require.NoError(t, err)
		assert.Zero(t, info.Mode().Perm()&0o077, path)
	}
	assert.Equal(t, o.run("table").stdout, run(t, "table", "--data", dir).stdout)
	assert.Equal(t, o.run("evaluate", "--bootstrap", "0").stdout, run(t, "evaluate", "--bootstrap", "0", "--data", dir).stdout)

	t.Run("into an empty deployment", func(t *testing.T) {
		twin := operate(t, dir, "--model", filepath.Join(dir, "model.json"))
		twin.run("publish", "--data", dir)
		twin.run("open-term", term)
		assert.Equal(t, o.Hear().Scores, twin.Hear().Scores)
	})
	return dir
}

// checkScorecards counts each run's hits from risk.changes and the exported table.
func checkScorecards(o *operated, exported string) {
	t := o.t
	var cards []map[string]any
	for deadline := time.Now().Add(testbed.Patience); len(cards) < 5; time.Sleep(time.Second) {
		require.True(t, time.Now().Before(deadline), "only %d runs were measured", len(cards))
		cards = nil
		for _, record := range o.Read(o.Config.Topics.Runs) {
			var card map[string]any
			require.NoError(t, json.Unmarshal(record.Value, &card))
			if card["status"] == "measured" {
				cards = append(cards, card)
			}
		}
	}
	table, changes, calendar := run(t, "table", "--data", exported).rows(t), o.Hear().Changes, o.Config.Rules.Calendar
	require.Len(t, cards, 5, "the open term's run cannot be measured")
	for i, card := range cards {
		term := calendar.Terms[4+i].ID
		require.Equal(t, term, card["term"])
		flagged := map[string]bool{}
		for _, c := range changes {
			if calendar.Find(c.Term) < 4+i || c.Term == term && c.Cause == "term_boundary" {
				flagged[c.Student] = c.Change == "raised"
			}
		}
		var hits, flags float64
		for _, row := range table {
			if row["term"] == term && flagged[row["student_id"]] && row["outcome"] != "" {
				hits, flags = hits+number(t, row["departed"]), flags+1
			}
		}
		value := func(name string) float64 { return card[name].(map[string]any)["value"].(float64) }
		assert.InDelta(t, hits/flags, value("precision"), 1e-12)
		assert.InDelta(t, hits/card["departures"].(float64), value("catch_rate"), 1e-12)
		assert.Equal(t, card["catch_rate"], card["sensitivity"])
		assert.Subset(t, slices.Collect(maps.Keys(card)), []string{"calibration", "fairness", "drift"})
	}
	o.awaitMetric(fmt.Sprint("termrisk_scorecard_catch_rate ", cards[4]["catch_rate"].(map[string]any)["value"]))
	o.awaitMetric(fmt.Sprint("termrisk_scorecard_sensitivity ", cards[4]["sensitivity"].(map[string]any)["value"]))
	o.awaitMetric(`termrisk_scorecard_drift{input="gpa"}`)
}

func (o *operated) awaitMetric(line string) {
	o.t.Helper()
	assert.EventuallyWithT(o.t, func(c *assert.CollectT) {
		response, err := http.Get(o.url + "/metrics")
		require.NoError(c, err)
		defer response.Body.Close()
		metrics, _ := io.ReadAll(response.Body)
		assert.Contains(c, string(metrics), line)
	}, testbed.Patience, 50*time.Millisecond)
}

func TestLiveStateIsOnlyForCommandsThatCanUseIt(t *testing.T) {
	require.ErrorContains(t, try(t, "fit", "--out", "m.json").err, "--data DIR for a folder, or --config FILE alone")
	require.ErrorContains(t, try(t, "fit", "--out", "m.json", "--data", "", "--config", "x.yaml").err, "is not a folder")
	require.ErrorContains(t, try(t, "publish", "--config", "x.yaml").err, `"data" not set`)
}
