package main

import (
	"encoding/json"
	"net"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"termrisk/internal/testbed"
	"termrisk/student"
)

func TestTheStreamOfPublicDataAgreesWithScore(t *testing.T) {
	college := testbed.OpenCollege(t, publicData(t, "midfield"))
	calendar, bed := college.Config.Rules.Calendar, testbed.New(t, college.YAML)
	upTo := func(term string) func(student.Feed, func(string) string) bool {
		return func(feed student.Feed, cell func(string) string) bool {
			at, cut := calendar.Find(cell("term")), calendar.Find(term)
			return at < cut || at == cut && feed == student.Enrolment
		}
	}
	modelPath := filepath.Join(t.TempDir(), "model.json")
	run(t, "fit", "--data", college.Where(upTo("2017-FA")).Dir, "--out", modelPath)
	model, err := loadModel(modelPath, bed.Config.Rules)
	require.NoError(t, err)
	bed.Serve(model)

	var flagged []string
	told, sent := 0, func(student.Feed, func(string) string) bool { return false }
	for _, term := range []string{"2017-FA", "2018-SP"} {
		news := college.Where(func(feed student.Feed, cell func(string) string) bool {
			return upTo(term)(feed, cell) && !sent(feed, cell)
		})
		run(t, "publish", "--data", news.Dir, "--config", bed.ConfigPath)
		opened := run(t, "open-term", term, "--config", bed.ConfigPath).rows(t)[0]

		heard, before := bed.Hear(), flagged
		scored := run(t, "score", "--data", college.Where(upTo(term)).Dir, "--model", modelPath, "--term", term).rows(t)
		flagged, sent = nil, upTo(term)
		for _, row := range scored {
			require.Equal(t, number(t, row["hazard"]), heard.Scores[row["student_id"]].Hazard)
			if row["flagged"] == "1" {
				flagged = append(flagged, row["student_id"])
			}
		}
		slices.Sort(flagged)
		require.Equal(t, flagged, heard.Flagged)
		require.Equal(t, []float64{float64(len(scored)), float64(len(flagged))}, []float64{number(t, opened["scored"]), number(t, opened["flagged"])})

		kept := len(slices.DeleteFunc(slices.Clone(before), func(id string) bool { return !slices.Contains(flagged, id) }))
		require.Len(t, heard.Changes[told:], len(before)+len(flagged)-2*kept, "risk.changes has exactly the differences")
		require.Zero(t, heard.Repeats)
		told = len(heard.Changes)
	}
}

func TestOpenTermAndStatusSayWhatHappened(t *testing.T) {
	bed := testbed.New(t, testbed.SmallCollege)
	openTerm := func(args ...string) result {
		return try(t, append([]string{"open-term", "--config", bed.ConfigPath}, args...)...)
	}
	require.ErrorContains(t, try(t, "status", "--config", bed.ConfigPath).err, "has termrisk serve run")

	replica := bed.Serve(testbed.SmallModel(t, bed.Config.Rules, 0))
	held := openTerm("T1")
	require.ErrorContains(t, held.err, "held: the roster is empty")
	require.Equal(t, "held", held.rows(t)[0]["status"])

	bed.Class(8, "T0", "T1", func(n int) float64 { return float64(n) / 2 })
	bed.Send(bed.Config.Topics.Of(student.Fees), "{}")
	require.Equal(t, "completed", openTerm("T1").rows(t)[0]["status"])
	again := openTerm("T1")
	require.NoError(t, again.err)
	require.Contains(t, again.stderr, "Nothing changed")
	require.Equal(t, "2", again.rows(t)[0]["flagged"])
	require.ErrorContains(t, openTerm("S2").err, "optional")
	require.ErrorContains(t, openTerm("T7").err, "not declared")

	model := bed.Settle().Model
	replica.Stop()
	require.ErrorContains(t, openTerm("T2", "--timeout", "300ms").err, "is termrisk serve running?")
	var status map[string]any
	require.NoError(t, json.Unmarshal([]byte(run(t, "status", "--config", bed.ConfigPath, "--json").stdout), &status))
	require.Subset(t, status, map[string]any{"open_term": "T1", "lag": 1.0, "model": model, "flagged": 2.0, "rejected": 1.0})
}

func TestPublishSendsNothingFromABadFolder(t *testing.T) {
	bed := testbed.New(t, testbed.SmallCollege)
	bed.Serve(nil)
	dir := writeFolder(t, map[string]string{
		"grades.csv": "student_id,term,course,grade\na,T0,C,3\n", "enrolment.csv": "student_id,term,status\na,T0,enrolled\nb,T0,asleep\n",
	})
	require.ErrorContains(t, try(t, "publish", "--data", dir, "--config", bed.ConfigPath).err, "line 3")
	require.Empty(t, bed.Read(bed.Config.Topics.Of(student.Grades)))
}

func TestAnAddressWhereNothingListensGivesOneClearError(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	closed := listener.Addr().String()
	require.NoError(t, listener.Close())
	bed := testbed.New(t, testbed.SmallCollege)
	for variable, value := range map[string][2]string{
		"TERMRISK_KAFKA_BROKERS": {closed, "cannot connect to Kafka at " + closed},
		"TERMRISK_REDIS_URL":     {"redis://:hunter2@" + closed, "cannot connect to Redis at " + closed},
	} {
		t.Setenv(variable, value[0])
		err := try(t, "serve", "--config", bed.ConfigPath).err
		require.ErrorContains(t, err, value[1])
		require.NotContains(t, err.Error(), "hunter2")
		require.NoError(t, os.Unsetenv(variable))
	}
}
