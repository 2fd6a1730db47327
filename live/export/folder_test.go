package export_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"termrisk/config"
	"termrisk/internal/testbed"
	"termrisk/live/admin"
	"termrisk/live/query"
	"termrisk/student"
)

// randomRecord is dated or not, and may retract, at a few moments so that ties are common.
func randomRecord(random *rand.Rand, cfg *config.Config) *kgo.Record {
	pick := func(values ...any) any { return values[random.IntN(len(values))] }
	moment := func() time.Time {
		return time.Date(2015+random.IntN(4), time.Month(1+6*random.IntN(2)), 1, 0, 0, 0, 0, time.UTC)
	}
	id := fmt.Sprint(pick("=s", `"s,`, "é"), random.IntN(60))
	fields := map[string]any{"student_id": id, "term": pick("T0", "T1", "T2", "T1a", "T1b")}
	feed := pick(student.Enrolment, student.Enrolment, student.Grades, student.Attendance, student.Fees, student.Students).(student.Feed)
	maybe := func(name string, values ...any) {
		if random.IntN(3) == 0 {
			fields[name] = pick(values...)
		}
	}
	switch other := random.IntN(2) == 0; {
	case feed == student.Enrolment:
		fields["status"] = pick("enrolled", "enrolled", "enrolled", "leave", "withdrawn", "graduated")
		maybe("group", "@arts", "law")
		maybe("term_index", 3, 4)
		maybe("marks", -1.5, 2)
		maybe("carer", true, false)
	case feed == student.Students:
		maybe("group", "@arts", "music")
		maybe("marks", 7, 8)
		maybe("carer", true, false)
	case feed == student.Grades:
		fields["course"], fields["grade"], fields["credits"] = pick("a", "b"), pick("A", "C-", "F", "W"), pick(1, 2.5)
	case feed == student.Attendance && other:
		fields["course"], fields["meeting"], fields["status"] = "a", pick("1", "2"), pick("present", "absent", "excused")
	case feed == student.Attendance:
		fields["course"], fields["attended"], fields["scheduled"] = "b", random.IntN(5), 5
	case other:
		fields["months_in_arrears"] = random.IntN(4)
	default:
		fields["invoice"], fields["due_date"], fields["outstanding"] = pick("i", "j"), pick("2015-10-01", "2016-03-01"), pick(0, 10.5)
	}
	record := &kgo.Record{Topic: cfg.Topics.Feeds()[feed], Key: []byte(id), Timestamp: moment()}
	if random.IntN(2) == 0 {
		fields["time"], record.Timestamp = moment(), time.Now()
	}
	if random.IntN(8) == 0 {
		fields["deleted"] = true
	}
	record.Value, _ = json.Marshal(fields)
	return record
}

func TestAnExportGivesTheRowsThatABoundaryWouldScore(t *testing.T) {
	b := testbed.NewEmbedded(t, strings.Replace(testbed.YearlyCollege, "2016-09-01}", "2016-09-01, sessions: [T1a, T1b]}", 1))
	b.CreateTopic(admin.FeedTopic(b.Config.Topics.Of(student.Students)))
	b.Serve(nil)
	random := rand.New(rand.NewPCG(1, 2))
	r := b.Deployment().Reader
	var records []*kgo.Record
	for range 6000 {
		records = append(records, randomRecord(random, b.Config))
	}
	b.Produce(records...)
	folder := b.Export() // perhaps from the inboxes
	require.Zero(t, b.Settle().Rejected)

	var stored, exported [12][]student.Row
	require.NoError(t, r.EachStudent(t.Context(), b.Deployment().Journal.View(), func(l *query.Loaded) error {
		stored[l.Shard] = append(stored[l.Shard], l.History.Career(l.ID, student.Latest).Rows...)
		return nil
	}))
	require.NoError(t, folder.Histories(t.Context(), func(shard int, id string, history *student.History) {
		exported[shard] = append(exported[shard], history.Career(id, student.Latest).Rows...)
	}))
	decide := func(rows []student.Row) []string {
		for i := range rows {
			rows[i].Index, rows[i].Outcome = rows[i].IndexGiven(0), rows[i].OutcomeGiven(2)
		}
		return testbed.DescribeRows(rows)
	}
	require.Greater(t, len(slices.Concat(stored[:]...)), 300)
	assert.Equal(t, decide(slices.Concat(stored[:]...)), decide(slices.Concat(exported[:]...)))

	assert.NotRegexp(t, "\n=|,@", folder.File("enrolment.csv"), "a cell would run as a formula")
}
