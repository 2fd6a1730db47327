package app

import (
	"math"
	"slices"

	"github.com/prometheus/client_golang/prometheus"

	"termrisk/consumers/journal"
	"termrisk/live/query"
)

// scorecardMetrics reports the latest scorecard, the same on every replica. Labels are names from the
// configuration, never values from a record.
type scorecardMetrics struct{ journal *journal.Journal }

func (scorecardMetrics) Describe(chan<- *prometheus.Desc) {}

func (m scorecardMetrics) Collect(out chan<- prometheus.Metric) {
	cards, _ := query.ScorecardsIn(m.journal.View()) // none, if they cannot be read
	at := slices.IndexFunc(cards, func(c query.Scorecard) bool { return c.RunResult != nil })
	if at < 0 {
		return
	}
	card := cards[at]
	gauge := func(name, help string, value float64, labels prometheus.Labels) {
		if !math.IsNaN(value) {
			out <- prometheus.MustNewConstMetric(prometheus.NewDesc("termrisk_scorecard_"+name, help, nil, labels), prometheus.GaugeValue, value)
		}
	}
	gauge("info", "The latest run that was measured.", 1, prometheus.Labels{"term": card.Term, "model": card.Model})
	gauge("sensitivity", "The share of its leavers that it flagged.", card.CatchRate.Value, nil)
	gauge("catch_rate", "Deprecated: use termrisk_scorecard_sensitivity.", card.CatchRate.Value, nil)
	gauge("precision", "The share of its flagged students who left.", card.Precision.Value, nil)
	gauge("auc", "The chance that it ranked a leaver above a stayer.", card.AUC.Value, nil)
	gauge("observed_over_expected", "Its departures over those that it expected.", card.ObservedOverExpected.Value, nil)
	for _, audit := range card.Fairness {
		widest := math.Inf(-1)
		for _, level := range audit.Levels {
			if gap := level.FalseNegativeGap.Low; gap > widest {
				widest = gap
			}
		}
		if !math.IsInf(widest, 0) {
			gauge("false_negative_gap_low", "The highest lower bound of any level's false-negative gap. Above 0, that level's leavers are missed more often.",
				widest, prometheus.Labels{"field": audit.Field})
		}
	}
	shifts := map[string]float64{}
	for _, drift := range card.Drift {
		if drift.Shift != nil {
			shifts[drift.Input] = max(shifts[drift.Input], math.Abs(*drift.Shift))
		}
	}
	for input, shift := range shifts {
		gauge("drift", "How far an input stood from its training mean, in standard deviations.", shift, prometheus.Labels{"input": input})
	}
}
