package report

import (
	"math"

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
	sentences = append(sentences, e.reachAnswer()+" "+e.yardstickAnswer())
	return append(sentences, e.calibrationAnswer()+" "+e.fairnessAnswer())
}

func (e *evidence) reachAnswer() string {
	m := e.modelScorecard().Metrics
	return sprintf("Flagging %s each term would have reached %s of leavers before they went, and %s at least a term ahead.",
		e.result.Policy, percent(m["catch_rate"].Value), percent(m["caught_a_term_ahead"].Value))
}

// yardstickAnswer sets the model beside what a college could do without one.
func (e *evidence) yardstickAnswer() string {
	random := e.result.Find(evaluation.Random)
	sentence := sprintf("The same effort at random would reach %s (%s a term ahead)",
		percent(random.Metrics["catch_rate"].Value), percent(random.Metrics["caught_a_term_ahead"].Value))
	best := random
	if gpa := e.result.Find(evaluation.LowestGPA); gpa != nil {
		sentence += sprintf(", and taking the lowest grades first %s", percent(gpa.Metrics["catch_rate"].Value))
		if gpa.Metrics["catch_rate"].Value > random.Metrics["catch_rate"].Value {
			best = gpa
		}
	}
	if clearlyAhead := best.Metrics["catch_rate_gap"].Low > 0; !clearlyAhead {
		sentence += ", so on this count the model is not clearly better"
	}
	return sentence + "."
}

func (e *evidence) calibrationAnswer() string {
	const tolerance = 0.1
	switch ratio := e.modelScorecard().Metrics["observed_over_expected"]; {
	case ratio.Low > 1 && ratio.Value > 1+tolerance:
		return sprintf("The model's chances run low: %.0f students left for every 100 that it expected.", 100*ratio.Value)
	case ratio.High < 1 && ratio.Value < 1-tolerance:
		return sprintf("The model's chances run high: %.0f students left for every 100 that it expected.", 100*ratio.Value)
	default:
		return sprintf("For every 100 departures that the model expected, there were %.0f.", 100*ratio.Value)
	}
}

func (e *evidence) fairnessAnswer() string {
	var worst evaluation.AuditLevel
	field := ""
	compared := false
	gaps := 0
	for _, audit := range e.result.Fairness {
		for _, level := range audit.Levels {
			gap := level.FalseNegativeGap
			if gap.Low > 0 {
				gaps++
			}
			compared = compared || !math.IsNaN(gap.Low)
			if gap.Low > worst.FalseNegativeGap.Low {
				worst = level
				field = audit.Field
			}
		}
	}
	switch {
	case !compared:
		return "Fairness could not be checked, as the records have no groups or audit attributes large enough to compare."
	case field == "":
		return "There is no clear sign that leavers are missed more often in one group than in the rest."
	}
	sentences := sprintf("Leavers whose %s is “%s” are missed more often than the others, by %s points.",
		displayName(field), worst.Level, withInterval(worst.FalseNegativeGap, perHundred))
	if gaps > 1 {
		sentences += sprintf(" This is the clearest of %d such gaps.", gaps)
	}
	return sentences
}

func (e *evidence) tiles() (tiles []tile) {
	tiles = e.whenTiles()
	m := e.modelScorecard().Metrics
	base := float64(e.result.Departures) / float64(e.result.Rows)
	tiles = append(tiles,
		tile{percent(m["catch_rate"].Value), "of leavers are flagged before they go"},
		tile{percent(m["precision"].Value), sprintf("of flagged students leave that term, against %s of all", percent(base))})
	return append(tiles, e.outlookTiles()...)
}
