package report

import (
	"math"

	"termrisk/evaluation"
)

// seriesFor is an empty series in the style that the model or a yardstick has in every chart.
func seriesFor(card evaluation.Scorecard) series {
	s, isYardstick := map[string]series{
		evaluation.Random:            {colour: grey, dashed: true},
		evaluation.LowestGPA:         {colour: orange},
		evaluation.FirstTermSnapshot: {colour: vermilion},
		evaluation.RefreshedSnapshot: {colour: green},
		evaluation.Oracle:            {colour: darkGrey, dashed: true},
	}[card.Name]
	if !isYardstick {
		s = series{colour: blue, bold: true}
	}
	s.name = nameOf(card)
	return s
}

const flaggedShare = "Students flagged each term"

func (e *evidence) reach() part {
	const widestPercent = 50
	p := part{Title: "How many could advisors reach?"}
	if isTooFew(e.result.Departures) {
		p.addParagraph("%s There is no invitation plan for the same reason.", tooFewAnswer(e.result))
		return p
	}
	p.addParagraph("%s Of the students flagged in a term, %s left in it. A snapshot is the usual kind of attrition score: it asks whether a student will ever leave, "+
		"from their first term's record or, if refreshed, their latest.", reachAnswer(e.result), percent(e.modelScorecard().Metrics["precision"].Value))

	var catches []series
	t := grid{
		Caption: "The same workload, spent in other ways",
		Header:  []string{"Who is flagged", "Leavers reached", "A term ahead", "Terms of notice", "Sensitivity", "Precision", "AUC"},
		Note: "Reached: flagged in any term before leaving. Sensitivity: leavers flagged in the very term they left. Precision: flagged students who left that term. " +
			"Random choice is the average of all draws. Its list changes every term, so over the years it touches many more students than the others.",
	}
	for _, card := range e.result.Scorecards {
		s := seriesFor(card)
		m := card.Metrics
		for share, caught := range card.CatchByPercent[:widestPercent+1] {
			s.add(float64(share)/100, caught)
		}
		catches = append(catches, s)
		t.add(nameOf(card), withInterval(m["catch_rate"], percent), percent(m["caught_a_term_ahead"].Value), decimal(m["lead_time"].Value, 1),
			percent(m["sensitivity"].Value), percent(m["precision"].Value), withInterval(m["auc"], threePlaces))
	}
	if share := e.modelScorecard().Metrics["flag_rate"].Value; share <= widestPercent/100.0 {
		now := series{name: "Your workload", colour: purple, dashed: true}
		now.add(share, 0)
		now.add(share, 1)
		catches = append(catches, now)
	}
	p.Figures = []figure{lineChart("Leavers reached, by advising capacity", "", percentAxis(flaggedShare), percentAxis("Flagged before leaving"), catches...)}
	p.Tables = []grid{t}
	if e.planErr != nil {
		p.addParagraph("There is no invitation plan: %v.", e.planErr)
		return p
	}
	p.addParagraph("%s", planAnswer(e.plan))
	p.Figures = append(p.Figures, e.tradeOff(widestPercent))
	p.Tables = append(p.Tables, e.invitations())
	return p
}

func (e *evidence) tradeOff(widestPercent int) figure {
	all := e.plan.Stages[0]
	sensitivity := series{name: "Sensitivity: leavers who are flagged", colour: blue, bold: true}
	precision := series{name: "Precision: flagged who leave", colour: vermilion, bold: true}
	chance := series{name: "Precision at random", colour: grey, dashed: true}
	for i, invited := range all.Shares[:widestPercent] {
		share := float64(i+1) / 100
		sensitivity.add(share, invited.Sensitivity)
		precision.add(share, invited.Precision)
		chance.add(share, float64(all.Leavers)/float64(all.Rows))
	}
	return lineChart("More flags find more leavers, and more stayers", sprintf("Leaving counts within %s.", plural(e.plan.Horizon, "term")),
		percentAxis(flaggedShare), percentAxis(""), sensitivity, precision, chance)
}

func (e *evidence) invitations() grid {
	const mostRows = 8
	all := e.plan.Stages[0]
	t := grid{
		Caption: "How many to invite",
		Header:  []string{"Precision wanted", "Share to invite", "Students a term", "Sensitivity", "Lowest risk invited", "Precision on later terms"},
		Note: "Each line invites everyone above one level of risk, the same in all terms. The share invited then varies from term to term, " +
			"so these figures differ from those for a fixed share of each term.",
	}
	base := 100 * all.Leavers / all.Rows
	step := 1
	for _, wider := range []int{2, 5, 10} {
		if (len(all.Precisions)-base)/step > mostRows {
			step = wider
		}
	}
	triedLater := false
	for target := (base/step + 1) * step; target <= len(all.Precisions) && all.Precisions[target-1].Share >= 0.001; target += step {
		rule := all.Precisions[target-1]
		triedLater = triedLater || !math.IsNaN(float64(rule.LaterPrecision))
		t.add(
			sprintf("%d%%", target),
			percent(rule.Share),
			decimal(rule.PerTerm, 0),
			percent(rule.Sensitivity),
			percent(rule.Cutoff),
			percent(float64(rule.LaterPrecision)),
		)
	}
	if triedLater {
		t.Note += " A rule looks its best on the terms that chose it. The last column chooses it on the earlier half of the tested terms, and tries it on the later half."
	}
	if len(t.Rows) == 0 {
		t.Note = "No rule was more precise than inviting everyone."
	}
	return t
}
