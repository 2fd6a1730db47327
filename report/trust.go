package report

import (
	"math"
	"slices"

	"gonum.org/v1/plot"

	"termrisk/evaluation"
)

func (e *evidence) trust() part {
	p := part{Title: "Can the scores be trusted?"}
	r := e.result
	m := e.modelScorecard().Metrics
	p.addParagraph("The model was tested by %s. That covers %d students and %d departures from %s to %s.", r.Design, r.Students, r.Departures, r.From, r.Through)
	p.addParagraph("Given one leaver and one other student of the same term, it ranks the leaver higher %s of the time. This is the AUC; a coin would manage 50%%. %s",
		withInterval(m["auc"], finePercent), e.calibrationAnswer())

	calendar := axis{label: "Calendar term", ticks: plot.TickerFunc(func(low, high float64) (ticks []plot.Tick) {
		const mostTicks = 5
		terms := e.modelScorecard().ByTerm
		for i := max(int(math.Ceil(low)), 0); i < len(terms) && float64(i) <= high; i += int(high-low)/mostTicks + 1 {
			ticks = append(ticks, plot.Tick{Value: float64(i), Label: sanitise(terms[i].Term)})
		}
		return ticks
	})}
	byIndex := func(card evaluation.Scorecard) []evaluation.TermAUC { return card.ByIndex }
	byTerm := func(card evaluation.Scorecard) []evaluation.TermAUC { return card.ByTerm }
	p.Figures = slices.Concat(
		e.aucChart("Ranking, by how long a student has been here", wholeAxis(studentsTerm), byIndex),
		e.aucChart("Ranking, over the years", calendar, byTerm),
		[]figure{e.calibrationChart(), e.survivalChart()})
	return p
}

// aucChart is empty if no term has enough leavers for its AUC to be more than noise.
func (e *evidence) aucChart(title string, x axis, terms func(evaluation.Scorecard) []evaluation.TermAUC) []figure {
	var lines []series
	for i, card := range e.result.Scorecards {
		s := seriesFor(card)
		for at, term := range terms(card) {
			if term.Term == "" {
				at = term.Index
			}
			tooFewLeavers := term.Departures < max(evaluation.SmallestGroup, e.result.Departures/200)
			unknownIndex := term.Term == "" && at == 0
			switch auc := term.AUC; {
			case tooFewLeavers || unknownIndex:
			case i == 0:
				s.addRange(float64(at), auc.Value, auc.Low, auc.High)
			default:
				s.add(float64(at), auc.Value)
			}
		}
		lines = append(lines, s)
	}
	if len(lines[0].points) == 0 {
		return nil
	}
	return []figure{lineChart(title, "", x, numberAxis("AUC"), lines...)}
}

func (e *evidence) calibrationChart() figure {
	observed := series{name: "Each tenth of students, by risk", colour: blue, bold: true}
	ideal := series{name: "Perfect", colour: grey, dashed: true}
	ideal.add(0, 0)
	for _, bin := range e.result.Calibration {
		observed.addRange(bin.Predicted, bin.Observed.Value, bin.Observed.Low, bin.Observed.High)
		ideal.add(bin.Predicted, bin.Predicted)
	}
	return lineChart("Do the chances come true?", "", percentAxis("Predicted chance of leaving"), percentAxis("Left"), observed, ideal)
}

func (e *evidence) survivalChart() figure {
	predicted := series{name: "Forecast", colour: blue, bold: true}
	observed := series{name: "What happened", colour: vermilion}
	for _, at := range e.result.Survival {
		predicted.add(float64(at.Terms), 1-at.Predicted)
		observed.add(float64(at.Terms), 1-at.KaplanMeier)
	}
	return lineChart("Do longer forecasts come true?", "Each student's forecast is made once, at their first tested term.", wholeAxis("Terms since the forecast"), percentAxis("Have left"), observed, predicted)
}
