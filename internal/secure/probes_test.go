package secure

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"termrisk/internal/embedded"
	"termrisk/internal/testbed/servers"
)

// send publishes values to a Kafka that has no TLS or login.
func send(t *testing.T, s settings, topic string, values ...string) {
	producer, err := kgo.NewClient(kgo.SeedBrokers(s["KAFKA_BROKERS"]), kgo.DefaultProduceTopic(topic))
	require.NoError(t, err)
	defer producer.Close()
	for _, value := range values {
		require.NoError(t, producer.ProduceSync(t.Context(), kgo.KeyStringRecord("S0000001", value)).FirstErr())
	}
}

// scrape returns termrisk's own series, by name and labels, without the prefix.
func (r *replica) scrape() map[string]float64 {
	status, body := r.get("/metrics")
	require.Equal(r.t, http.StatusOK, status, body)
	series := map[string]float64{}
	for _, found := range regexp.MustCompile(`(?m)^termrisk_(.*) (\S+)$`).FindAllStringSubmatch(body, -1) {
		value, err := strconv.ParseFloat(found[2], 64)
		require.NoError(r.t, err)
		series[found[1]] = value
	}
	return series
}

func (r *replica) awaitMetric(name string, wanted func(float64) bool) {
	r.t.Helper()
	servers.Eventually(r.t, patience, func() error {
		value, found := r.scrape()[name]
		if !found || !wanted(value) {
			return fmt.Errorf("%s is %v (present: %t)", name, value, found)
		}
		return nil
	})
}

func is(wanted float64) func(float64) bool { return func(v float64) bool { return v == wanted } }

func positive(v float64) bool { return v > 0 }

func TestMetricsFollowTheWork(t *testing.T) {
	t.Parallel()
	_, s := standIns(t)
	r := s.serve(t)
	r.awaitMetric("scorer", is(1))
	assert.Subset(t, r.scrape(), map[string]float64{"reachable": 1, "scores_age_seconds": 0, "flagged_students": 0, "held_runs": 0, "gaps": 0, "terms_ahead": 0})
	started := time.Date(2025, 1, 13, 0, 0, 0, 0, time.UTC)
	assert.InDelta(t, time.Since(started).Seconds(), r.scrape()["term_overdue_seconds"], patience.Seconds())

	_, err := s.try(t, patience, "open-term", lastTerm) // nobody is enrolled yet
	require.Error(t, err)
	r.awaitMetric("held_runs", is(1))
	flagged := s.flagsTheCollege(t, s)
	send(t, s, "campus.grades", `{"student_id":"S0000001"`, `{"student_id":"S0000001","term":"S0000002","course":"Engineering","grade":"A"}`,
		`{"student_id":"S0000001","term":"2024-FA","course":"Engineering","grade":"S0000003"}`)
	send(t, s, "campus.control", `{"action":"S0000004"}`, `{"action":"erase","student_id":"S0000001"}`)
	r.awaitMetric("lag_records", is(0))
	r.awaitMetric(`rejects_total{cause="undeclared_term"}`, is(1))
	rows := float64(strings.Count(read(t, path("college/grades.csv")), "\n") - 1)
	r.awaitMetric(`records_total{topic="campus.grades"}`, is(rows+3))
	r.awaitMetric("run_duration_seconds_count", positive)
	series := r.scrape()
	assert.Subset(t, series, map[string]float64{
		`rejects_total{cause="unreadable"}`: 1, "flagged_students": float64(flagged), "held_runs": 0, "outbox_age_seconds": 0, "term_overdue_seconds": 0, "failures_total": 0,
	})
	assert.Positive(t, series["scores_age_seconds"])

	second := s.serve(t).scrape()
	assert.Subset(t, second, map[string]float64{"scorer": 0, "flagged_students": float64(flagged)})

	_, exposed := r.get("/metrics")
	for _, file := range []string{"../../charts/termrisk/files/alerts.yaml", "../../docs/deploy.md"} {
		names := regexp.MustCompile(`termrisk_[a-z_]+[a-z]\b`).FindAllString(read(t, file), -1)
		require.NotEmpty(t, names)
		for _, name := range names {
			assert.Regexp(t, `(?m)^(# TYPE )?`+name+`[ {]`, exposed, "%s names a metric that does not exist", file)
		}
	}
}

func TestLostRecordsShowAsGaps(t *testing.T) {
	t.Parallel()
	fakes, s := standIns(t)
	r := s.serve(t)
	s.flagsTheCollege(t, s)
	require.NoError(t, fakes.Kafka.DeleteRecords("campus.grades", 0, 10))
	fakes.Redis.FlushAll()
	r.awaitMetric("gaps", is(1))
}

func TestTermsAhead(t *testing.T) {
	t.Parallel()
	_, s := standIns(t)
	year := time.Now().Year()
	r := s.with(settings{"terms": fmt.Sprintf("  - {id: summer, starts: %d-06-01, optional: true}\n  - {id: fall, starts: %[1]d-09-01}\n", year+1)}).serve(t)
	assert.Equal(t, 1.0, r.scrape()["terms_ahead"])
}

func TestStuckChangesShowAsOutboxAge(t *testing.T) {
	t.Parallel()
	fakes, s := standIns(t)
	var refusing atomic.Bool
	refusing.Store(true)
	fakes.Kafka.ControlKey(int16(kmsg.Produce), func(request kmsg.Request) (kmsg.Response, error, bool) {
		fakes.Kafka.KeepControl()
		for _, topic := range request.(*kmsg.ProduceRequest).Topics {
			if topic.Topic == "campus.risk.changes" && refusing.Load() {
				return nil, errors.New("hung up"), true
			}
		}
		return nil, nil, false
	})
	r := s.serve(t)
	s.run(t, "publish", "--data", path("college"))
	send(t, s, "campus.control", `{"action":"open_term","term":"`+lastTerm+`"}`)
	r.awaitMetric("outbox_age_seconds", positive)
	r.awaitMetric("failures_total", positive)
	r.awaitMetric("lag_records", positive)
	assert.Contains(t, r.await("/readyz", http.StatusServiceUnavailable), "scorer")

	refusing.Store(false)
	r.awaitMetric("lag_records", is(0))
	r.awaitMetric("outbox_age_seconds", is(0))
	r.await("/readyz", http.StatusOK)
}

func TestProbesThroughOutages(t *testing.T) {
	t.Parallel()
	// An outage breaks a server, and returns how to mend it.
	for name, outage := range map[string]func(*testing.T, *embedded.Servers) (mend func()){
		"Redis stopped": func(t *testing.T, fakes *embedded.Servers) func() {
			fakes.Redis.Close()
			return func() { require.NoError(t, fakes.Redis.Restart()) }
		},
		"Redis frozen": func(_ *testing.T, fakes *embedded.Servers) func() {
			fakes.Redis.Lock()
			return fakes.Redis.Unlock
		},
		"Redis password changed": func(_ *testing.T, fakes *embedded.Servers) func() {
			fakes.Redis.SetError("WRONGPASS invalid username-password pair")
			return func() { fakes.Redis.SetError("") }
		},
		"Kafka hanging up": func(_ *testing.T, fakes *embedded.Servers) func() {
			var mended atomic.Bool
			fakes.Kafka.Control(func(kmsg.Request) (kmsg.Response, error, bool) {
				fakes.Kafka.KeepControl()
				return nil, errors.New("hung up"), !mended.Load()
			})
			return func() { mended.Store(true) }
		},
		"Kafka frozen": func(_ *testing.T, fakes *embedded.Servers) func() {
			mended := make(chan struct{})
			fakes.Kafka.Control(func(kmsg.Request) (kmsg.Response, error, bool) {
				<-mended
				return nil, nil, false
			})
			return func() { close(mended) }
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			fakes, s := standIns(t)
			fakes.Redis.RequireUserAuth("termrisk", password)
			s = s.with(redisUser)
			r := s.serve(t)
			func() {
				defer outage(t, fakes)()
				r.await("/readyz", http.StatusServiceUnavailable)
				status, _ := r.get("/healthz")
				assert.Equal(t, http.StatusOK, status, "a restart would not mend an outage")
				series := r.scrape()
				assert.Subset(t, series, map[string]float64{"reachable": 0})
				assert.NotContains(t, series, "lag_records", "an unknown lag is not 0")
			}()
			r.await("/readyz", http.StatusOK)
			r.awaitMetric("reachable", is(1))
			s.flagsTheCollege(t, s)
		})
	}
}
