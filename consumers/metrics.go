package consumers

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"termrisk/student"
)

// metrics is what a replica counts of its own work. No label ever holds student data.
type metrics struct {
	registry         *prometheus.Registry
	records, rejects *prometheus.CounterVec
	merged, failures prometheus.Counter
	scorer           prometheus.Gauge
	runSeconds       prometheus.Histogram
}

func newMetrics(d *Deployment) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), statusCollector{d})
	add := promauto.With(registry)
	counter := func(name, help string) prometheus.CounterOpts {
		return prometheus.CounterOpts{Namespace: "termrisk", Name: name, Help: help}
	}
	m := &metrics{
		registry: registry,
		records:  add.NewCounterVec(counter("records_total", "Input records that this replica has read."), []string{"topic"}),
		rejects:  add.NewCounterVec(counter("rejects_total", "Input records that this replica has rejected."), []string{"cause"}),
		merged:   add.NewCounter(counter("merged_pages_total", "Pages of students that this replica has merged.")),
		failures: add.NewCounter(counter("failures_total", "Steps that failed and were tried again.")),
		scorer:   add.NewGauge(prometheus.GaugeOpts{Name: "termrisk_scorer", Help: "1 on the replica that scores and publishes."}),
		runSeconds: add.NewHistogram(prometheus.HistogramOpts{
			Name: "termrisk_run_duration_seconds", Help: "From taking up a request to its completed run.", Buckets: prometheus.ExponentialBuckets(0.05, 4, 8),
		}),
	}
	// A series that starts at zero lets rate() see its first step.
	for _, topic := range d.inputs()[1:] {
		m.records.WithLabelValues(topic)
	}
	for _, cause := range []student.Cause{
		student.Unreadable, student.MissingField, student.UndeclaredTerm, student.UnknownValue, student.OutOfRange, student.FutureTime, student.OverLimit,
	} {
		m.rejects.WithLabelValues(string(cause))
	}
	return m
}

// statusCollector reports the whole deployment's status when scraped, the same on every replica.
type statusCollector struct{ *Deployment }

func (statusCollector) Describe(chan<- *prometheus.Desc) {}

func (c statusCollector) Collect(out chan<- prometheus.Metric) {
	gauge := func(name, help string, value float64) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc("termrisk_"+name, help, nil, nil), prometheus.GaugeValue, value)
	}
	age := func(t time.Time) float64 {
		if t.IsZero() {
			return 0
		}
		return time.Since(t).Seconds()
	}
	started, ahead := aroundNow(c.Config.Rules.Calendar)
	gauge("terms_ahead", "Declared required terms that have not started yet.", float64(ahead))

	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
	defer cancel()
	status, err := c.Status(ctx)
	const reachable = "1 if Kafka and Redis both answered for this scrape."
	if err != nil {
		gauge("reachable", reachable, 0)
		return
	}
	gauge("reachable", reachable, 1)
	gauge("lag_records", "Input records whose effects are not published yet.", float64(status.Lag))
	gauge("flagged_students", "Students who are flagged now.", float64(status.Flagged))
	gauge("held_runs", "Runs that are held.", float64(len(status.Held)))
	gauge("gaps", "Stretches of missing records that stop scoring.", float64(len(status.Gaps)))
	gauge("outbox_age_seconds", "How long the oldest change has waited for Kafka.", age(status.oldestParcel))
	gauge("scores_age_seconds", "Time since the open term's run completed; 0 before the first.", age(status.openedAt))
	var due time.Time
	if calendar := c.Config.Rules.Calendar; started != student.NoTerm && (status.OpenTerm == nil || calendar.Find(*status.OpenTerm) < started) {
		due = calendar.Terms[started].Starts
	}
	gauge("term_overdue_seconds", "Time since the current term started, if it is not open yet; else 0.", age(due))
}

// aroundNow finds the required term that started last, and counts those still to come.
func aroundNow(calendar *student.Calendar) (started, ahead int) {
	started = student.NoTerm
	for position, term := range calendar.Terms {
		switch {
		case term.Optional:
		case term.Starts.After(time.Now()):
			ahead++
		default:
			started = position
		}
	}
	return started, ahead
}
