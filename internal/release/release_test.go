package release

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/klauspost/compress/s2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAStoredDeploymentCarriesOn(t *testing.T) {
	if *recording {
		recordDeployment(t)
	}
	d, old := openRecorded(t)

	t.Log("Before any replica has started")
	d.answers("stopped-status.json", "status", "--json")
	d.answers("stopped-flags.csv", "flags")
	d.answers("models.csv", "model", "list")
	d.answers("rejects.csv", "rejects", "--list")

	t.Log("A replica finishes what the release left waiting, and announces nothing else")
	replica := d.serve()
	d.answers("status.json", "status", "--json")
	d.answers("flags.csv", "flags")
	d.answers("table.csv.gz", "table")
	preview := d.maskNewTimes(d.run("preview", heldTerm, "--assume-enrolled", "--json"))
	sameAsRelease(t, "deployment/answers/preview.json", previousHazardOfRaised.ReplaceAllString(preview, "$1"))
	for _, id := range watchedStudents {
		d.answers("student-"+id+".json.gz", "student", id, "--json")
	}
	sameAsRelease(t, "deployment/answers/scorecards.json", d.get("/api/v1/scorecards"))
	sameAsRelease(t, "deployment/answers/state.txt", d.state())
	resumed := d.readTopics()
	news := added(t, old.Topics, resumed)
	requireOutboxSent(t, old, news[changesTopic])
	delete(news, changesTopic)
	require.Empty(t, news)
	require.Empty(t, d.readKeys("*:outbox"))

	t.Log("A late grade continues a student's sequence")
	d.writeRecords("campus.grades", lateGrade)
	d.settle()
	corrected := d.readTopics()
	news = added(t, resumed, corrected)
	require.Len(t, news, 3, "only the grade, its change and its score are new")
	require.Len(t, news[changesTopic], 1)
	require.Len(t, news["campus.risk.scores"], 1)
	var change map[string]any
	require.NoError(t, json.Unmarshal(news[changesTopic][0].Value, &change))
	assert.Subset(t, change, map[string]any{"student_id": clearedStudent, "sequence": 3.0, "change": "raised", "cause": "correction"})
	assert.Subset(t, change["reasons"].([]any)[0], map[string]any{"name": "gpa", "value": 0.0})
	assert.Nil(t, change["domains"], "the model has a social attribute")
	sameAsRelease(t, "deployment/answers/late-change.json", d.maskNewTimes(string(news[changesTopic][0].Value)))
	d.answers("late-flags.csv", "flags")
	sameAsRelease(t, "deployment/answers/late-state.txt", d.state())

	t.Log("An emptied Redis is rebuilt from the topics, to the same bytes and in silence")
	require.Zero(t, replica.End(syscall.SIGTERM))
	require.NoError(t, d.redis.FlushAll(t.Context()).Err())
	d.serve()
	d.answers("late-flags.csv", "flags")
	d.answers("rebuilt-status.json", "status", "--json")
	sameAsRelease(t, "deployment/answers/late-state.txt", d.state())
	require.Empty(t, added(t, corrected, d.readTopics()))

	t.Log("Asking for the open term again changes nothing")
	d.answers("open-again.csv", "open-term", secondRun) // which is answered only after the held request has been tried again
	news = added(t, corrected, d.readTopics())
	require.Len(t, news, 2, "only the request and its answer are new")
	require.Len(t, news["campus.control"], 1)
	require.Len(t, news["campus.risk.journal"], 1)
}

// lateGrade takes back the correction that cleared a flag. Its times are fixed, as its ledger keeps them.
var lateGrade = record{
	Time:  time.Date(2022, 10, 2, 0, 0, 0, 0, time.UTC).UnixMilli(),
	Value: raw(finalGrade(clearedStudent, "F", "2022-10-01T09:00:00Z")),
}

// answers checks that a command prints what the release's did.
func (d *deployment) answers(name string, args ...string) {
	d.t.Helper()
	sameAsRelease(d.t, "deployment/answers/"+name, d.maskNewTimes(d.run(args...)))
}

// previousHazardOfRaised is the field that the release's preview left out by mistake.
var previousHazardOfRaised = regexp.MustCompile(`("change": "raised",\s+"group": "[^"]*",\s+"hazard": [^,\s]+),\s+"previous_hazard": [^,\s]+`)

var timeInJSON = regexp.MustCompile(`"\d{4}-[^"]+Z"`)

// maskNewTimes hides the times that have been read off the clock since the servers started. Stored times stay.
func (d *deployment) maskNewTimes(text string) string {
	return timeInJSON.ReplaceAllStringFunc(text, func(quoted string) string {
		var at time.Time
		if at.UnmarshalJSON([]byte(quoted)) == nil && at.After(d.started) && at.Before(time.Now()) {
			return `"during the test"`
		}
		return quoted
	})
}

// state lists a digest of each Redis key that depends only on the facts and on what was announced, and each
// shard's summary, which has the hash of the rules.
func (d *deployment) state() string {
	var text strings.Builder
	for _, pattern := range []string{"*:ledgers", "*:pages", "*:flags"} {
		keys := d.readKeys(pattern)
		require.NotEmpty(d.t, keys, pattern)
		for _, key := range keys {
			fmt.Fprintf(&text, "%s %x\n", key.Name, sha256.Sum256([]byte(indented(d.t, key))))
		}
	}
	for _, key := range d.readKeys("*:meta") {
		fmt.Fprintf(&text, "%s %q\n", key.Name, d.redis.HGet(d.t.Context(), key.Name, "summary").Val())
	}
	return text.String()
}

// added returns the records that have come since an earlier reading, by topic. It leaves out what
// no subscriber reads and the release did not keep: the copy of the score history, claims, the calendar, and how far input was read.
func added(t *testing.T, before, after []topic) map[string][]record {
	isHistory := func(t topic) bool { return t.Name == historyTopic }
	before, after = slices.DeleteFunc(slices.Clone(before), isHistory), slices.DeleteFunc(slices.Clone(after), isHistory)
	require.Len(t, after, len(before), "a topic was created")
	news := map[string][]record{}
	for i, topic := range after {
		ends := map[int32]int64{}
		for _, r := range before[i].Records {
			ends[r.Partition] = r.Offset + 1
		}
		for _, r := range topic.Records {
			if r.Offset >= ends[r.Partition] && !isBookkeeping(topic.Name, r) {
				news[topic.Name] = append(news[topic.Name], r)
			}
		}
	}
	return news
}

var bookkeeping = regexp.MustCompile(`^{"termrisk_journal":1,"time":"[^"]+","(claim|read|calendar)":`)

func isBookkeeping(topic string, r record) bool {
	return topic == "campus.risk.journal" && bookkeeping.Match(r.Value)
}

// requireOutboxSent checks that each change that waited in the outbox was sent once, with the bytes that it had there.
func requireOutboxSent(t *testing.T, old snapshot, sent []record) {
	at := slices.IndexFunc(old.Keys, func(key redisKey) bool { return strings.HasSuffix(key.Name, ":outbox") })
	require.GreaterOrEqual(t, at, 0, "the snapshot has no outbox")
	var waiting string
	for fieldAndValue := range slices.Chunk(old.Keys[at].Items, 2) {
		batch, err := s2.Decode(nil, fieldAndValue[1])
		require.NoError(t, err)
		waiting += string(batch)
	}
	require.Len(t, sent, strings.Count(waiting, `"sequence":`))
	for i := range sent {
		require.Contains(t, waiting, string(sent[i].Value))
		sent[i].Time = 0 // Kafka's timestamp is that of the sending
	}
	sameAsRelease(t, "deployment/answers/outbox.json", indented(t, sent))
}

func indented(t *testing.T, value any) string {
	text, err := json.MarshalIndent(value, "", " ")
	require.NoError(t, err)
	return string(text) + "\n"
}
