package scoring

import (
	"cmp"
	"slices"

	"termrisk/student"
)

// reasonInputs is a model's inputs, sorted by the part that they play in reasons.
type reasonInputs struct {
	byFeed     [student.FeedCount][]*Input // the covariates, each feed's in their declared order
	attributes []*Input                    // those that may be shown
	private    []*Input
}

func sortInputs(inputs []Input, rules *student.Rules) (sorted reasonInputs) {
	for i := range inputs {
		switch in := &inputs[i]; {
		case in.width() == 0:
		case in.covariate < student.CovariateCount:
			sorted.byFeed[in.feed()] = append(sorted.byFeed[in.feed()], in)
		case in.attribute >= 0 && !rules.Attributes[in.attribute].Private():
			sorted.attributes = append(sorted.attributes, in)
		default:
			sorted.private = append(sorted.private, in)
		}
	}
	for _, covariates := range sorted.byFeed {
		slices.SortFunc(covariates, func(a, b *Input) int { return cmp.Compare(a.covariate, b.covariate) })
	}
	return sorted
}

// feed is the feed of a covariate, or FeedCount for an attribute.
func (in *Input) feed() student.Feed {
	if in.covariate < student.CovariateCount {
		return in.covariate.Feed()
	}
	return student.FeedCount
}

// of returns the input's columns of an encoded row.
func (in *Input) of(x []float64) []float64 { return x[in.from : in.from+in.width()] }

func (m *Model) average(index int) []float64 { return m.Averages[min(index, len(m.Averages)-1)] }

// missingShare is the share of the rows behind an average that lack the input.
func (in *Input) missingShare(average []float64) float64 {
	if !in.Indicator {
		return 0
	}
	return in.of(average)[len(in.Means)]
}

// usual is a value column's mean over the rows behind an average that have a value. It takes out the
// stand-ins for those that do not. Where hardly any has one, it is the mean of all training rows.
func (in *Input) usual(average []float64, column int) float64 {
	missing := in.missingShare(average)
	if missing > 0.9 {
		return in.Means[column]
	}
	return (in.of(average)[column] - missing*in.Means[column]) / (1 - missing)
}

// setUsual gives an encoded row the usual value, and so no missing one.
func (in *Input) setUsual(x, average []float64) {
	x = in.of(x)
	clear(x)
	for column := range in.Means {
		x[column] = in.usual(average, column)
	}
}

// examination looks for reasons in one row. An effect is how far the log odds fall when something is set to
// the usual, which asks nothing of a model but hazards. A value and its absence are tried apart, so that
// neither is blamed for the other.
type examination struct {
	*Scorer
	row *student.Row
	own float64 // the log odds of x
}

// examine gives the row the average's private attributes, so that not even an interaction tells of its own.
func (s *Scorer) examine(row *student.Row) *examination {
	average := s.average(row.Index)
	s.Encode(s.x, row)
	for _, in := range s.private {
		copy(in.of(s.x), in.of(average))
	}
	return &examination{s, row, s.logit(row.Index, s.x)}
}

func (e *examination) effectOf(inputs ...*Input) float64 { return e.effectAt(e.row.Index, inputs) }

func (e *examination) effectAt(index int, inputs []*Input) float64 {
	copy(e.changed, e.x)
	for _, in := range inputs {
		in.setUsual(e.changed, e.average(index))
	}
	return e.own - e.logit(index, e.changed)
}

// findings appends at most one reason for each feed and attribute, or else one for all absent attributes, and one for being new.
func (e *examination) findings(found []Reason) []Reason {
	add := func(r Reason) {
		if r.Effect > negligible && r.Sentence != "" {
			found = append(found, r)
		}
	}
	for _, covariates := range e.byFeed {
		finding := e.badValues(covariates...)
		if e.row.Continuing {
			if absence := e.absence(covariates); absence.Effect > finding.Effect {
				finding = absence
			}
		}
		add(finding)
	}
	for _, attribute := range e.attributes {
		add(e.badValues(attribute))
	}
	if len(found) == 0 { // an absent attribute says little: the student may have sat another test
		add(e.absence(e.attributes))
	}
	if !e.row.Continuing {
		add(e.beingNew())
	}
	return found
}

// badValues takes together the inputs whose values are on the bad side. The strongest speaks for them.
func (e *examination) badValues(inputs ...*Input) (strongest Reason) {
	bad := make([]*Input, 0, student.CovariateCount)
	for _, in := range inputs {
		value := in.Value(e.row)
		if !e.isBad(in, value) {
			continue
		}
		bad = append(bad, in)
		if effect := e.effectOf(in); strongest.Sentence == "" || effect > strongest.Effect {
			if sentence := e.sentence(in, value, e.usual(in)); sentence != "" {
				strongest = Reason{in.Name, in.Type, value, effect, sentence, in.isActionable()}
			}
		}
	}
	if len(bad) > 1 && strongest.Sentence != "" {
		strongest.Effect = e.effectOf(bad...)
	}
	return strongest
}

func (e *examination) usual(in *Input) float64 { return in.usual(e.average(e.row.Index), 0) }

func (e *examination) isBad(in *Input, value student.Value) bool {
	var side float64
	switch {
	case value.Missing() || len(in.Means) == 0:
		return false
	case in.attribute >= 0 && in.Leaning == nil: // an older model file has only its own effect to go by
		return e.effectOf(in) > negligible
	case in.Type == student.Category:
		return slices.Contains(in.Leaning.Levels, value.Text)
	case in.attribute >= 0:
		side = float64(in.Leaning.Side)
	case in.isCreditLoad() && value.Number > lightLoad*e.usual(in):
		return false
	case in.covariate.Wording().Reason != nil:
		side = in.covariate.Wording().Step
	}
	// It must be worse than the mean of all students too: the seniors' may be a good one.
	return side*(value.Number-e.usual(in)) > negligible && side*(value.Number-in.Means[0]) > 0
}

// lightLoad is the largest share of the usual credits that is worth a mention: 12 against 14 is an ordinary load.
const lightLoad = 0.8

func (in *Input) isCreditLoad() bool {
	return in.covariate == student.Credits || in.covariate == student.MeanTermCredits || in.covariate == student.EarlierCredits
}

// absence takes together the inputs that the row lacks.
func (e *examination) absence(inputs []*Input) Reason {
	absent := e.lacked(inputs, e.row.Index)
	if len(absent) == 0 {
		return Reason{}
	}
	first := absent[0]
	return Reason{first.Name, first.Type, student.NoValue(), e.effectOf(absent...), e.absenceSentence(absent), first.isActionable()}
}

// beingNew compares a first row with that of a student who has one usual term behind them.
func (e *examination) beingNew() Reason {
	index := e.row.Index
	if index == 1 {
		index = 2
	}
	var absent []*Input
	for _, covariates := range e.byFeed {
		absent = append(absent, e.lacked(covariates, index)...)
	}
	return stage(e.row, e.effectAt(index, absent))
}

// lacked lists the inputs that the row lacks, though most students at a term_index have them.
func (e *examination) lacked(inputs []*Input, index int) (absent []*Input) {
	for _, in := range inputs {
		if in.Value(e.row).Missing() && in.Indicator && in.missingShare(e.average(index)) < 0.5 {
			absent = append(absent, in)
		}
	}
	return absent
}

// isActionable is true of attendance, grades and fees. Attributes and past enrolment are as they are.
func (in *Input) isActionable() bool {
	return in.covariate < student.CovariateCount && in.feed() != student.Enrolment
}
