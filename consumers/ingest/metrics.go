package ingest

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"termrisk/student"
)

// Metrics is what a replica's consumers count. No label ever holds student data.
type Metrics struct{ records, rejects *prometheus.CounterVec }

// NewMetrics registers the counters for some topics.
func NewMetrics(registry prometheus.Registerer, topics []string) *Metrics {
	counter := func(name, help, label string) *prometheus.CounterVec {
		return promauto.With(registry).NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, []string{label})
	}
	m := &Metrics{
		records: counter("termrisk_records_total", "Input records that this replica has read.", "topic"),
		rejects: counter("termrisk_rejects_total", "Input records that this replica has rejected.", "cause"),
	}
	// A series that starts at zero lets rate() see its first step.
	for _, topic := range topics {
		m.records.WithLabelValues(topic)
	}
	for _, cause := range student.Causes {
		m.rejects.WithLabelValues(string(cause))
	}
	return m
}

func (m *Metrics) count(b *batch) {
	for topic, count := range b.recordsByTopic {
		m.records.WithLabelValues(topic).Add(float64(count))
	}
	for cause, count := range b.rejectsByCause {
		m.rejects.WithLabelValues(string(cause)).Add(float64(count))
	}
}
