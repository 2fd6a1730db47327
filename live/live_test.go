package live

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"go.uber.org/zap/zaptest"

	"termrisk/config"
	"termrisk/consumers"
	"termrisk/dataset"
	"termrisk/events"
	"termrisk/internal/testbed"
	"termrisk/scoring"
	"termrisk/state"
	"termrisk/student"
)

const yearlyTerms = `
terms:
  - {id: T0, starts: 2015-09-01}
  - {id: T1, starts: 2016-09-01}
  - {id: T2, starts: 2017-09-01}
  - {id: T3, starts: 2018-09-01}
  - {id: T4, starts: 2019-09-01}
  - {id: T5, starts: 2020-09-01}
attributes:
  marks: {type: number, domain: academic}
  carer: {type: boolean, domain: social}
`

// enrol has twelve students enter in each term and stay for one to four, but for T0's, who stay for one or two.
func enrol(b *testbed.Bed, through int) {
	var records []string
	for entry := range through + 1 {
		for n := range 12 {
			stay := 1 + n%4
			if entry == 0 {
				stay = 1 + n%2
			} else if entry == 1 && n == 0 {
				stay = 5
			}
			for term := entry; term < min(entry+stay, through+1); term++ {
				records = append(records, fmt.Sprintf(`{"student_id":"s%d-%d","term":"T%d","status":"enrolled","marks":%d}`, entry, n, term, (n*7+entry)%11))
			}
		}
	}
	b.Send(b.Config.Topics.Of(student.Enrolment), records...)
}

// college serves a model fitted on its own records, with every term from T1 opened in turn.
func college(t *testing.T, b *testbed.Bed) (*Reader, *testbed.Replica) {
	replica := b.Serve(nil)
	r := NewReader(b.Deployment())
	enrol(b, 5)
	table, _, err := r.Table(t.Context(), time.Now())
	require.NoError(t, err)
	model, err := scoring.FitTable(t.Context(), table, 5, scoring.FitOptions{Kind: scoring.DefaultKind})
	require.NoError(t, err)
	require.NoError(t, r.Push(t.Context(), model, true))
	for term := 1; term <= 5; term++ {
		require.Equal(t, events.Completed, b.OpenTerm(fmt.Sprint("T", term), false).Status)
	}
	return r, replica
}

func spellRows(rows []student.Row) (lines []string) {
	for _, row := range rows {
		lines = append(lines, fmt.Sprint(row.Student, " ", row.Term, row.Index, row.Outcome, row.OnRoster, " ", row.Group, row.Covariates, row.Attributes))
	}
	slices.Sort(lines)
	return lines
}

func wholeTable(t *testing.T, r *Reader) []student.Row {
	table, wholeFrom, err := r.Table(t.Context(), time.Now())
	require.NoError(t, err)
	DropExpiredTerms(table, wholeFrom)
	return table.Rows
}

func export(t *testing.T, b *testbed.Bed, r *Reader) *dataset.Folder {
	dir := filepath.Join(t.TempDir(), "out")
	text, err := os.ReadFile(b.ConfigPath)
	require.NoError(t, err)
	_, err = r.Export(t.Context(), dir, text)
	require.NoError(t, err)
	cfg, err := config.Load(filepath.Join(dir, "termrisk.yaml"))
	require.NoError(t, err)
	return &dataset.Folder{Dir: dir, Config: cfg, Now: time.Now()}
}

func expire(t *testing.T, r *Reader) (students int) {
	require.EventuallyWithT(t, func(c *assert.CollectT) { // until past terms' rows have left the pages
		count, err := r.Expire(t.Context(), time.Now())
		students += count
		assert.NoError(c, err)
	}, testbed.Patience, 50*time.Millisecond)
	return students
}

func TestExpiryChangesNoScoreAndBiasesNoFit(t *testing.T) {
	b := testbed.NewEmbedded(t, yearlyTerms+"retention: {years: 2}\nconsole: {token: a-token-that-stays-home}")
	r, _ := college(t, b)
	// Unpaid since then, so not long gone.
	b.Send(b.Config.Topics.Of(student.Fees), `{"student_id":"s1-4","invoice":"1","due_date":"2019-01-01","outstanding":5}`)
	b.Settle()
	heard, rows := b.Hear(), slices.DeleteFunc(wholeTable(t, r), func(row student.Row) bool { return row.Term < 3 })

	// All of T0, T1's who stayed for up to two terms, and T2's who stayed for one.
	require.Equal(t, 12+4+3, expire(t, r))
	assert.Zero(t, expire(t, r))
	check := func() {
		b.Send(b.Config.Topics.Of(student.Enrolment), `{"student_id":"s1-0","term":"T5","status":"enrolled"}`)
		b.Settle()
		now := b.Hear()
		assert.Equal(t, heard.Scores, now.Scores)
		assert.Equal(t, heard.Changes, now.Changes)
		assert.Equal(t, spellRows(rows), spellRows(wholeTable(t, r)))
	}
	check()
	assert.Equal(t, 5, heard.Scores["s1-0"].TermIndex, "whose first term is now the first that is left")
	_, err := r.Student(t.Context(), "s0-1", Registrar)
	require.ErrorIs(t, err, ErrUnknown)
	for shard := range 12 {
		histories, err := r.Store.History(t.Context(), pagesOf(shard)...)
		require.NoError(t, err)
		for _, chunk := range slices.Concat(histories...) {
			require.NotContains(t, string(chunk), "s0-")
		}
	}
	stayer, err := r.Student(t.Context(), "s1-0", Registrar)
	require.NoError(t, err)
	assert.Len(t, stayer.Scores, 5)

	folder := export(t, b, r)
	table, err := folder.Table(t.Context())
	require.NoError(t, err)
	wholeFrom, err := WholeFrom(folder.Config)
	require.NoError(t, err)
	DropExpiredTerms(table, wholeFrom)
	assert.Equal(t, spellRows(rows), spellRows(table.Rows))
	assert.NotRegexp(t, "token|redis|kafka", readFile(t, folder.Dir, "termrisk.yaml"))

	// A rebuild brings the expired back from Kafka, and they go again.
	b.Embedded.Redis.FlushAll()
	_, err = r.Flags(t.Context(), FlagQuery{Limit: 1})
	require.ErrorIs(t, err, ErrRebuilding)
	check()
	assert.Equal(t, 19, expire(t, r))
	check()
	flags, err := r.Flags(t.Context(), FlagQuery{Limit: 1})
	require.NoError(t, err)
	assert.Len(t, heard.Flagged, flags.Total)
	stayer, err = r.Student(t.Context(), "s1-0", Registrar)
	require.NoError(t, err)
	assert.True(t, stayer.LacksScores())
	view := r.Journal.View()
	card, err := r.measure(t.Context(), view, view.Runs[3], time.Now())
	require.NoError(t, err)
	assert.Contains(t, string(card.Record), "the history is lost with Redis")
}

func TestUpkeepRunsOnceAmongReplicasAndAcrossATakeover(t *testing.T) {
	t.Parallel()
	b := testbed.New(t, yearlyTerms+"retention: {years: 2}")
	r, first := college(t, b)
	first.Stop()
	serve := func() (stop func()) {
		log := zaptest.NewLogger(t)
		service, err := consumers.NewService(t.Context(), b.Config, nil, log)
		require.NoError(t, err)
		_, err = Attach(service, log)
		require.NoError(t, err)
		return runUntilStopped(t, service)
	}
	measured := func() (terms []string) {
		for _, record := range b.Hear().Runs {
			if record["status"] == "measured" {
				terms = append(terms, record["term"].(string))
			}
		}
		return terms
	}
	stop := serve()
	b.Settle()
	serve()
	assert.Empty(t, measured(), "input has not been quiet for long")
	require.Eventually(t, func() bool {
		view, err := r.Journal.Sync(t.Context())
		return err == nil && view.Expired != nil
	}, testbed.Patience, 200*time.Millisecond)
	assert.Equal(t, []string{"T1", "T2", "T3", "T4"}, measured())
	cards, err := Scorecards(r.Journal.View())
	require.NoError(t, err)
	require.NotNil(t, cards[3].RunResult, "runs are measured before their leavers expire")
	assert.Equal(t, []int{18, 8}, []int{cards[3].Students, cards[3].Departures})

	stop()
	b.OpenTerm("T5", true)
	assert.Empty(t, r.unmeasured(r.Journal.View(), time.Now()))
	assert.Len(t, measured(), 4)
}

func TestARunIsNotMeasuredWhileRegistrationIsHalfDone(t *testing.T) {
	b := testbed.New(t, yearlyTerms)
	b.Serve(nil)
	var records []string
	for n := range 40 {
		for term := range 4 {
			if n >= 2*term && (term < 3 || n >= 30) {
				records = append(records, fmt.Sprintf(`{"student_id":"s%d","term":"T%d","status":"enrolled"}`, n, term))
			}
		}
	}
	b.Send(b.Config.Topics.Of(student.Enrolment), records...)
	b.Settle()
	r := NewReader(b.Deployment())
	_, err := r.outcomes(t.Context(), r.Journal.View(), 2, time.Now())
	require.ErrorIs(t, err, errUnsettled)
	outcomes, err := r.outcomes(t.Context(), r.Journal.View(), 1, time.Now())
	require.NoError(t, err)
	assert.Equal(t, []student.Outcome{student.Left, student.Stayed}, []student.Outcome{outcomes["s2"], outcomes["s4"]})
	_, err = r.outcomes(t.Context(), r.Journal.View(), 1, time.Date(2017, 9, 10, 0, 0, 0, 0, time.UTC))
	require.ErrorIs(t, err, errUnsettled, "before the census")
}

func TestAnErasedStudentIsHiddenBeforeTheServiceActs(t *testing.T) {
	b := testbed.New(t, yearlyTerms)
	r, replica := college(t, b)
	replica.Stop()
	before, err := r.Flags(t.Context(), FlagQuery{Limit: 100})
	require.NoError(t, err)
	id := before.Flags[0].Student
	b.Send(b.Config.Topics.Control, fmt.Sprintf(`{"action":"erase","student_id":%q}`, id))

	_, err = r.Student(t.Context(), id, Registrar)
	require.ErrorIs(t, err, ErrErased)
	after, err := r.Flags(t.Context(), FlagQuery{Limit: 100})
	require.NoError(t, err)
	assert.Equal(t, []any{before.Total - 1, before.Flags[1].Student}, []any{after.Total, after.Flags[0].Student})
}

func TestAReaderThatIsKeptFollowsCorrections(t *testing.T) {
	b := testbed.New(t, yearlyTerms)
	r, _ := college(t, b)
	for round, marks := range []int{-50, 50, 5, -50, 50} {
		b.Send(b.Config.Topics.Of(student.Enrolment), fmt.Sprintf(`{"student_id":"s4-%d","term":"T5","status":"enrolled","marks":%d}`, 1+round%2, marks))
		b.Settle()
		page, err := r.Flags(t.Context(), FlagQuery{Limit: 100})
		require.NoError(t, err)
		heard := b.Hear()
		require.Len(t, page.Flags, len(heard.Flagged))
		for _, flag := range page.Flags {
			assert.Equal(t, []any{true, heard.Scores[flag.Student].Hazard}, []any{heard.Scores[flag.Student].Flagged, *flag.Hazard})
		}
	}
	assert.True(t, slices.ContainsFunc(b.Hear().Changes, func(c testbed.Change) bool { return c.Cause == "correction" }))
}

func TestNextYearsTermsNeedNoRebuild(t *testing.T) {
	b := testbed.New(t, yearlyTerms)
	r, replica := college(t, b)
	replica.Stop()
	before, err := r.Store.Metas(t.Context())
	require.NoError(t, err)
	b.Configure(strings.Replace(yearlyTerms, "attributes:", "  - {id: T6, starts: 2021-09-01}\nattributes:", 1))
	r = NewReader(b.Deployment())
	_, err = r.Summary(t.Context(), r.Journal.View())
	require.ErrorIs(t, err, consumers.ErrOtherRules)

	b.Serve(nil)
	preview, err := r.Preview(t.Context(), PreviewOptions{Term: 6, AssumeEnrolled: true, Now: time.Now()})
	for ; errors.Is(err, consumers.ErrOtherRules); time.Sleep(50 * time.Millisecond) {
		preview, err = r.Preview(t.Context(), PreviewOptions{Term: 6, AssumeEnrolled: true, Now: time.Now()})
	}
	require.NoError(t, err)
	after, err := r.Store.Metas(t.Context())
	require.NoError(t, err)
	for shard := range after {
		assert.Equal(t, before[shard].Appended, after[shard].Appended, "records were read again")
	}

	// If all of them do register, the early look was exact.
	var records []string
	for id := range b.Hear().Scores {
		records = append(records, fmt.Sprintf(`{"student_id":%q,"term":"T6","status":"enrolled"}`, id))
	}
	b.Send(b.Config.Topics.Of(student.Enrolment), records...)
	run := b.OpenTerm("T6", false)
	run.ID, run.Time = preview.Run.ID, preview.Run.Time
	assert.Equal(t, *run, preview.Run.Run)
	assert.Len(t, records, preview.Assumed)
}

func TestFactsThatWaitInAnInboxCount(t *testing.T) {
	b := testbed.NewEmbedded(t, yearlyTerms)
	service, err := consumers.NewService(t.Context(), b.Config, nil, zaptest.NewLogger(t))
	require.NoError(t, err)
	service.Store.Intercept = func(operation string, call func() error) error {
		if operation == "merging" {
			return state.ErrConflict
		}
		return call()
	}
	runUntilStopped(t, service)
	enrol(b, 2)
	r := NewReader(b.Deployment())
	assert.Len(t, wholeTable(t, r), 18+22+12)
	s, err := r.Student(t.Context(), " s1-0 ", Registrar)
	require.NoError(t, err)
	assert.Len(t, s.Facts, 4)
	assert.Equal(t, 18+22+12, strings.Count(readFile(t, export(t, b, r).Dir, "enrolment.csv"), "enrolled"))
}

func readFile(t *testing.T, dir, name string) string {
	text, err := os.ReadFile(filepath.Join(dir, name))
	require.NoError(t, err)
	return string(text)
}

func runUntilStopped(t *testing.T, service *consumers.Service) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { service.Run(ctx) })
	stop = func() { cancel(); running.Wait() }
	t.Cleanup(stop)
	return stop
}

// randomRecord is dated or not, and may retract, at a few moments so that ties are common.
func randomRecord(random *rand.Rand, cfg *config.Config) *kgo.Record {
	pick := func(values ...any) any { return values[random.IntN(len(values))] }
	moment := func() time.Time {
		return time.Date(2015+random.IntN(4), time.Month(1+6*random.IntN(2)), 1, 0, 0, 0, 0, time.UTC)
	}
	id := fmt.Sprint(pick("=s", `"s,`, "é"), random.IntN(60))
	fields := map[string]any{"student_id": id, "term": pick("T0", "T1", "T2")}
	feed := pick(student.Enrolment, student.Enrolment, student.Grades, student.Attendance, student.Fees).(student.Feed)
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
	b := testbed.NewEmbedded(t, yearlyTerms)
	b.Serve(nil)
	random, r := rand.New(rand.NewPCG(1, 2)), NewReader(b.Deployment())
	var records []*kgo.Record
	for range 6000 {
		records = append(records, randomRecord(random, b.Config))
	}
	b.Produce(records...)
	folder := export(t, b, r) // perhaps from the inboxes
	require.Zero(t, b.Settle().Rejected)

	var stored, exported [12][]student.Row
	require.NoError(t, r.everyStudent(t.Context(), r.Journal.View(), func(l *loader, shard int, id string) error {
		stored[shard] = append(stored[shard], l.history.Career(id, student.Latest).Rows...)
		return nil
	}))
	require.NoError(t, folder.Histories(t.Context(), func(shard int, id string, history *student.History) {
		exported[shard] = append(exported[shard], history.Career(id, student.Latest).Rows...)
	}))
	decide := func(rows []student.Row) []string {
		for i := range rows {
			rows[i].Index, rows[i].Outcome = rows[i].IndexGiven(0), rows[i].OutcomeGiven(2)
		}
		return spellRows(rows)
	}
	require.Greater(t, len(slices.Concat(stored[:]...)), 300)
	assert.Equal(t, decide(slices.Concat(stored[:]...)), decide(slices.Concat(exported[:]...)))

	assert.NotRegexp(t, "\n=|,@", readFile(t, folder.Dir, "enrolment.csv"), "a cell would run as a formula")
}
