package report

import (
	"slices"

	"termrisk/evaluation"
)

func (e *evidence) trust() part {
	p := part{Title: "Can the scores be trusted?"}
	r := e.result
	m := e.modelScorecard().Metrics
	p.addParagraph("The model was tested by %s. That covers %d students and %s from %s to %s.", r.Design, r.Students, plural(r.Departures, "departure"), r.From, r.Through)
	if isTooFew(r.Departures) {
		p.addParagraph("That is too few leavers to tell. Until there are at least %d, treat the scores as untested.", evaluation.SmallestGroup)
		return p
	}
	p.addParagraph("Given one leaver and one other student of the same term, it ranks the leaver higher %s of the time. This is the AUC; a coin would manage 50%%. %s",
		withInterval(m["auc"], finePercent), calibrationAnswer(r))

	var terms []string
	for _, term := range e.modelScorecard().ByTerm {
		terms = append(terms, term.Term)
	}
	calendar := namedAxis("Calendar term", terms)
	byIndex := func(card evaluation.Scorecard) []evaluation.TermAUC { return card.ByIndex }
	byTerm := func(card evaluation.Scorecard) []evaluation.TermAUC { return card.ByTerm }
	p.Figures = slices.Concat(
		e.aucChart("Ranking, by how long a student has been here", wholeAxis(studentsTerm), byIndex),
		e.aucChart("Ranking, over the years", calendar, byTerm),
		e.calibrationChart(),
		e.swingChart(calendar),
		[]figure{e.survivalChart()})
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
			unknownIndex := term.Term == "" && at == 0
			switch auc := term.AUC; {
			case !hasEnoughLeavers(e.result, term) || unknownIndex:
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

// swingChart is empty unless several terms have enough leavers.
func (e *evidence) swingChart(calendar axis) []figure {
	observed := series{name: "This model", colour: blue, bold: true}
	ideal := series{name: "Perfect", colour: grey, dashed: true}
	for at, term := range e.modelScorecard().ByTerm {
		ideal.add(float64(at), 100)
		if ratio := term.ObservedOverExpected; hasEnoughLeavers(e.result, term) {
			observed.addRange(float64(at), 100*ratio.Value, 100*ratio.Low, 100*ratio.High)
		}
	}
	if len(observed.points) < 2 {
		return nil
	}
	return []figure{lineChart("Do they come true in every term?", "", calendar, numberAxis("Left, for every 100 expected"), observed, ideal)}
}

// calibrationChart is empty if the tenths are too small to show.
func (e *evidence) calibrationChart() []figure {
	if len(e.result.Calibration) == 0 {
		return nil
	}
	observed := series{name: "Each tenth of students, by risk", colour: blue, bold: true}
	ideal := series{name: "Perfect", colour: grey, dashed: true}
	ideal.add(0, 0)
	for _, bin := range e.result.Calibration {
		observed.addRange(bin.Predicted, bin.Observed.Value, bin.Observed.Low, bin.Observed.High)
		ideal.add(bin.Predicted, bin.Predicted)
	}
	return []figure{lineChart("Do the chances come true?", "", percentAxis("Predicted chance of leaving"), percentAxis("Left"), observed, ideal)}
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
