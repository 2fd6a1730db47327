package report

import (
	"math"
	"slices"
	"strings"

	"termrisk/evaluation"
)

func (e *evidence) scope() string {
	terms := e.table.Rules.Calendar.Terms
	return sprintf("%d students, from %s to %s. Ranges in brackets are 95%% intervals.", e.students, terms[e.table.FirstTerm].ID, terms[e.table.LastSettled].ID)
}

// answer is the page in a few sentences.
func (e *evidence) answer() (sentences []string) {
	if e.lifeErr == nil {
		sentences = append(sentences, e.whenAnswer())
	}
	return append(sentences, evaluationAnswer(e.result)...)
}

// evaluationAnswer is a paragraph each on the flags, the chances and fairness.
func evaluationAnswer(r *evaluation.Result) []string {
	if isTooFew(r.Departures) {
		return []string{tooFewAnswer(r), fairnessAnswer(r)}
	}
	return []string{reachAnswer(r) + " " + yardstickAnswer(r), calibrationAnswer(r), fairnessAnswer(r)}
}

// isTooFew reports whether a measure of so many leavers would be noise, and could give one of them away.
func isTooFew(departures int) bool { return departures < evaluation.SmallestGroup }

func tooFewAnswer(r *evaluation.Result) string {
	return sprintf("Flags would go to %s. The tested terms have %s: too few leavers to say whether the flags find them, or whether the chances come true.",
		workload(r), plural(r.Departures, "departure"))
}

func workload(r *evaluation.Result) string {
	return sprintf("%s (about %s a term)", r.Policy, headCount(r.FlagsPerTerm))
}

func reachAnswer(r *evaluation.Result) string {
	const rough = 0.15 // the width of an interval that a reader must be told of
	m := r.Scorecards[0].Metrics
	caught := m["catch_rate"]
	sentences := sprintf("Flagging %s would have reached %s of leavers before they went (%.0f of %d), and %s at least a term ahead.",
		workload(r), percent(caught.Value), caught.Value*float64(r.Departures), r.Departures, percent(m["caught_a_term_ahead"].Value))
	if caught.High-caught.Low > rough {
		sentences += sprintf(" With so few leavers that is rough: it could be anywhere from %s to %s.", percent(caught.Low), percent(caught.High))
	}
	return sentences
}

// yardstickAnswer sets the model beside what a college could do without one.
func yardstickAnswer(r *evaluation.Result) string {
	random := r.Find(evaluation.Random)
	sentences := sprintf("The same effort at random would reach %s", percent(random.Metrics["catch_rate"].Value))
	if best := bestYardstick(r, "catch_rate", evaluation.Random); best != nil {
		sentences += sprintf(", and %s %s", inSentence(best), percent(best.Metrics["catch_rate"].Value))
		if best.Name != evaluation.LowestGPA {
			sentences += " (a snapshot is the usual score, for whether a student will ever leave)"
		}
	}
	sentences += "."

	rival := bestYardstick(r, "catch_rate", "")
	if gap := rival.Metrics["catch_rate_gap"]; gap.High < 0 {
		sentences += sprintf(" On this count %s beats the model.", inSentence(rival))
	} else if gap.Low <= 0 {
		sentences += sprintf(" On this count the model is not clearly better than %s.", inSentence(rival))
	}
	if rival := bestYardstick(r, "auc", ""); rival.Metrics["auc_gap"].High < 0 && rival != random {
		sentences += sprintf(" At ranking students, %s beats the model.", inSentence(rival))
	}
	if isNoBetterThanChance(r) {
		sentences += " As far as these terms can show, the model ranks students no better than chance."
	}
	return sentences
}

func isNoBetterThanChance(r *evaluation.Result) bool {
	return r.Scorecards[0].Metrics["auc"].Low <= 0.5
}

// bestYardstick has the highest value of a metric, among those that a college could use. It is nil if there is none.
func bestYardstick(r *evaluation.Result, metric, except string) (best *evaluation.Scorecard) {
	for _, card := range r.Scorecards[1:] {
		usable := card.Name != evaluation.Oracle && card.Name != except
		if usable && (best == nil || card.Metrics[metric].Value > best.Metrics[metric].Value) {
			best = r.Find(card.Name)
		}
	}
	return best
}

func calibrationAnswer(r *evaluation.Result) string {
	const tolerance = 0.1
	ratio := r.Scorecards[0].Metrics["observed_over_expected"]
	var sentences []string
	if ratio.Low > 1 && ratio.Value > 1+tolerance {
		sentences = append(sentences, "The model's chances run low.")
	} else if ratio.High < 1 && ratio.Value < 1-tolerance {
		sentences = append(sentences, "The model's chances run high.")
	}
	sentences = append(sentences, sprintf("For every 100 departures that the model expected, there were %s.", perHundred(ratio.Value)))

	// The interval is for these terms together, and so says nothing of how far out the next one may be.
	var ratios []float64
	for _, term := range r.Scorecards[0].ByTerm {
		if hasEnoughLeavers(r, term) && !math.IsNaN(term.ObservedOverExpected.Value) {
			ratios = append(ratios, term.ObservedOverExpected.Value)
		}
	}
	if len(ratios) > 1 {
		sentences = append(sentences, sprintf("In single terms there were from %s to %s.", perHundred(slices.Min(ratios)), perHundred(slices.Max(ratios))))
	}
	return strings.Join(sentences, " ")
}

// hasEnoughLeavers reports whether a term's own measures are more than noise.
func hasEnoughLeavers(r *evaluation.Result, term evaluation.TermAUC) bool {
	return term.Departures >= max(evaluation.SmallestGroup, r.Departures/200)
}

func (e *evidence) tiles() []tile {
	return slices.Concat(e.whenTiles(), e.flagTiles(), e.outlookTiles())
}

func (e *evidence) flagTiles() []tile {
	if isTooFew(e.result.Departures) {
		return nil
	}
	m := e.modelScorecard().Metrics
	base := float64(e.result.Departures) / float64(e.result.Rows)
	return []tile{
		{percent(m["catch_rate"].Value), "of leavers are flagged before they go"},
		{percent(m["precision"].Value), sprintf("of flagged students leave that term, against %s of all", percent(base))},
	}
}
