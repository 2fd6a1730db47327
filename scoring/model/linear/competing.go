package linear

import (
	"context"
	"errors"
	"math"
	"slices"

	"termrisk/scoring/model"
	"termrisk/student"
)

// exits are the outcomes that compete with staying.
var exits = [...]student.Outcome{student.Left, student.Transferred, student.Graduated}

// Competing is a multinomial logistic hazard: the log odds of each exit against staying. An exit
// that training never saw is nil.
type Competing struct {
	Left        *Model   `json:"left,omitempty"`
	Transferred *Model   `json:"transferred,omitempty"`
	Graduated   *Model   `json:"graduated,omitempty"`
	Aliased     []string `json:"aliased,omitempty"`
}

func (c *Competing) causes() [len(exits)]*Model {
	return [...]*Model{c.Left, c.Transferred, c.Graduated}
}

// Hazard implements model.Model: it is the chance of leaving or transferring.
func (c *Competing) Hazard(index int, x []float64) float64 {
	var chances [len(exits)]float64
	for k, cause := range c.causes() {
		chances[k] = math.Inf(-1)
		if cause != nil {
			chances[k] = cause.Score(index, x)
		}
	}
	model.Softmax(chances[:])
	return model.Probability(chances[0] + chances[1])
}

// Check implements model.Model.
func (c *Competing) Check(columns int) (err error) {
	if c.Left == nil && c.Transferred == nil {
		return errors.New("it has no way of departing")
	}
	for _, cause := range c.causes() {
		if cause != nil && err == nil {
			err = cause.Check(columns)
		}
	}
	return err
}

// Coefficients implements model.Readable.
func (c *Competing) Coefficients(columns []model.Column) (all []model.Coefficient) {
	for k, cause := range c.causes() {
		if cause == nil {
			continue
		}
		for _, coefficient := range cause.Coefficients(columns) {
			coefficient.Name = exits[k].String() + ": " + coefficient.Name
			coefficient.Outcome = exits[k]
			all = append(all, coefficient)
		}
	}
	return all
}

// Notes implements model.Noted.
func (c *Competing) Notes() []string { return (&Effects{Aliased: c.Aliased}).Notes() }

// CompetingRisks fits every exit at once. It always has the weak penalty, because nobody graduates
// in a first term and so separation is the usual case.
func CompetingRisks(ctx context.Context, data *model.Data, _ model.Options) (*Competing, error) {
	d := newDesign(data, model.NewBaselines(data), nil)
	c := &Competing{Aliased: d.dropAliased()}
	outcomes := make([]student.Outcome, len(data.Rows))
	counts := [student.Deceased + 1]float64{}
	for i, row := range data.Rows {
		outcomes[i] = row.Outcome
		counts[row.Outcome]++
	}
	seen := slices.DeleteFunc(slices.Clone(exits[:]), func(exit student.Outcome) bool { return counts[exit] == 0 })
	var start, penalty []float64
	for _, exit := range seen {
		start = append(start, d.interceptsOnly(math.Log(counts[exit]/max(counts[student.Stayed], 1)))...)
		penalty = append(penalty, d.weakPenalty(d.count)...)
	}
	fit, err := d.multinomial(seen, outcomes).ridge(penalty, start).maximise(ctx, start)
	if err != nil {
		return nil, err
	}
	fitted := map[student.Outcome]*Model{}
	for k, exit := range seen {
		fitted[exit] = d.model(fit.part(k*d.size(), (k+1)*d.size()), nil)
	}
	c.Left = fitted[student.Left]
	c.Transferred = fitted[student.Transferred]
	c.Graduated = fitted[student.Graduated]
	return c, nil
}

// multinomial is the objective with one set of the design's parameters for each cause.
func (d *design) multinomial(causes, outcomes []student.Outcome) objective {
	size := d.size()
	return func(beta []float64) expansion {
		s := d.sum(len(beta), func(s *expansion, b *block, buffers *scratch) {
			var chances [blockRows][len(exits)]float64
			n := len(b.rows)
			for c, cause := range causes {
				for k, score := range d.scores(buffers.scores[:n], b, beta[c*size:]) {
					chances[k][c] = score
					if outcomes[b.rows[k]] == cause {
						s.value += score
					}
				}
			}
			for k := range n {
				s.value -= model.Softmax(chances[k][:len(causes)])
			}
			for c, cause := range causes {
				for k, i := range b.rows {
					buffers.slopes[k] = indicator(outcomes[i] == cause) - chances[k][c]
				}
				d.addGradient(s.gradient[c*size:], b, buffers.slopes[:n])
				for other := c; other < len(causes); other++ {
					for k := range n {
						buffers.weights[k] = chances[k][c] * (indicator(other == c) - chances[k][other])
					}
					d.addInformation(s.information, c*size, other*size, b, buffers)
				}
			}
		})
		// A square off the diagonal is symmetric too, and has only its upper triangle so far.
		for p := range beta {
			for q := p + 1; q < len(beta); q++ {
				if down, across := p%size, q%size; down > across {
					s.information.SetSym(p, q, s.information.At(p-down+across, q-across+down))
				}
			}
		}
		return s
	}
}

func indicator(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
