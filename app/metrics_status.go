package app

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"termrisk/live/query"
	"termrisk/student"
)

// statusMetrics reports the whole deployment's status when scraped, the same on every replica.
type statusMetrics struct {
	calendar *student.Calendar
	reader   *query.Reader
}

func (statusMetrics) Describe(chan<- *prometheus.Desc) {}

func (m statusMetrics) Collect(out chan<- prometheus.Metric) {
	gauge := func(name, help string, value float64) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc("termrisk_"+name, help, nil, nil), prometheus.GaugeValue, value)
	}
	age := func(t time.Time) float64 {
		if t.IsZero() {
			return 0
		}
		return time.Since(t).Seconds()
	}
	started, ahead := aroundNow(m.calendar)
	gauge("terms_ahead", "Declared required terms that have not started yet.", float64(ahead))

	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
	defer cancel()
	status, err := m.reader.Status(ctx)
	const reachable = "1 if Kafka and Redis both answered for this scrape."
	if err != nil {
		gauge("reachable", reachable, 0)
		return
	}
	gauge("reachable", reachable, 1)
	gauge("lag_records", "Input records whose effects are not published yet.", float64(status.Lag))
	gauge("flagged_students", "Students who are flagged now.", float64(status.Flagged))
	gauge("held_runs", "Runs that are held.", float64(len(status.Held)))
	gauge("paused", "1 while corrections wait, as behind the brake.", map[bool]float64{true: 1}[status.Paused != ""])
	gauge("gaps", "Stretches of missing records that stop scoring.", float64(len(status.Gaps)))
	gauge("outbox_age_seconds", "How long the oldest change has waited for Kafka.", age(status.OutboxSince))
	gauge("scores_age_seconds", "Time since the open term's run completed; 0 before the first.", age(status.OpenedAt))
	var due time.Time
	if started != student.NoTerm && (status.OpenTerm == nil || m.calendar.Find(*status.OpenTerm) < started) {
		due = m.calendar.Terms[started].Starts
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
