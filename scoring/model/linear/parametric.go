package linear

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"termrisk/scoring/model"
)

// Parametric is proportional hazards whose baseline is a curve in term_index.
type Parametric struct {
	// Gompertz is true if the rate grows exponentially. Otherwise it is Weibull's, and grows as a power.
	Gompertz bool `json:"gompertz,omitempty"`
	// First is the log rate of the first term, and Unknown that of an unknown term_index.
	First   Estimate `json:"first_term"`
	Unknown Estimate `json:"unknown_index"`
	// Shape is the log of Weibull's power, or Gompertz's growth per term. At 0 the rate is constant.
	Shape Estimate `json:"shape"`
	Effects
}

// rise is how far the log of the rate summed over term k stands above the first term's, with its
// derivative by the shape.
func (p *Parametric) rise(shape float64, k int) (rise, slope float64) {
	now, before := float64(k), float64(k-1)
	if p.Gompertz || k == 1 {
		return shape * before, before
	}
	power := math.Exp(shape)
	step := math.Log(now / before)
	share := -math.Expm1(-power * step) // of the cumulative hazard, the part that falls in this term
	return power*math.Log(now) + math.Log(share), power * (math.Log(now) + step*(1-share)/share)
}

// Hazard implements model.Model.
func (p *Parametric) Hazard(index int, x []float64) float64 {
	if index == 0 {
		return model.WithinTerm(p.add(p.Unknown.Value, x))
	}
	rise, _ := p.rise(p.Shape.Value, index)
	return model.WithinTerm(p.add(p.First.Value+rise, x))
}

// Coefficients implements model.Readable.
func (p *Parametric) Coefficients(columns []model.Column) []model.Coefficient {
	all := []model.Coefficient{p.First.coefficient("term_index 1", -1, true), p.Shape.coefficient(model.ShapeName, -1, true)}
	if p.Unknown != p.First {
		all = append(all, p.Unknown.coefficient("term_index unknown", -1, true))
	}
	return append(all, p.coefficients(columns, true)...)
}

// The parameters of the curve, which come before the slopes.
const (
	firstAt = iota
	shapeAt
	unknownAt
	curveSize
)

// Weibull fits a baseline rate that is a power of time.
func Weibull(ctx context.Context, data *model.Data, _ model.Options) (*Parametric, error) {
	p := &Parametric{}
	return p, p.fit(ctx, data)
}

// Gompertz fits a baseline rate that is exponential in time.
func Gompertz(ctx context.Context, data *model.Data, _ model.Options) (*Parametric, error) {
	p := &Parametric{Gompertz: true}
	return p, p.fit(ctx, data)
}

func (p *Parametric) fit(ctx context.Context, data *model.Data) error {
	baselines, indexes := model.EveryIndex(data)
	d := newDesign(data, baselines, nil)
	aliased := d.dropAliased()
	start := make([]float64, curveSize+len(d.kept))
	start[firstAt] = math.Log(d.data.Rate())
	start[unknownAt] = start[firstAt]

	// A parameter that no row depends on is held at its start.
	fixed := make([]float64, curveSize)
	known := len(indexes)
	if indexes[0] == 0 {
		known--
	} else {
		fixed[unknownAt] = 1
	}
	if known < 2 {
		fixed[shapeAt] = 1
	}
	if known < 1 {
		fixed[firstAt] = 1
	}
	fit, err := p.likelihood(d, indexes).ridge(fixed, start).estimate(ctx, start, d.weakPenalty(curveSize))
	if err != nil {
		return err
	}
	p.Effects = d.effects(fit, aliased)
	p.First = d.intercept(fit, firstAt)
	p.Unknown = d.intercept(fit, unknownAt)
	if fixed[shapeAt] == 0 {
		p.Shape = Estimate{fit.beta[shapeAt], math.Sqrt(fit.covariance.At(shapeAt, shapeAt))}
	}
	if fixed[unknownAt] == 1 {
		p.Unknown = p.First
	} else if fixed[firstAt] == 1 {
		p.First = p.Unknown
	}
	return nil
}

// likelihood takes the objective with a free baseline per index, and ties those to the curve by the chain rule.
func (p *Parametric) likelihood(d *design, indexes []int) objective {
	free := d.rowwise(d.ofEvents(model.Grouped))
	return func(theta []float64) expansion {
		beta := append(make([]float64, d.count), theta[curveSize:]...)
		jacobian := mat.NewDense(d.size(), len(theta), nil)
		for b, index := range indexes {
			if index == 0 {
				beta[b] = theta[unknownAt]
				jacobian.Set(b, unknownAt, 1)
				continue
			}
			rise, slope := p.rise(theta[shapeAt], index)
			beta[b] = theta[firstAt] + rise
			jacobian.Set(b, firstAt, 1)
			jacobian.Set(b, shapeAt, slope)
		}
		for k := range d.kept {
			jacobian.Set(d.count+k, curveSize+k, 1)
		}
		s := free(beta)
		var gradient mat.VecDense
		var information mat.Dense
		gradient.MulVec(jacobian.T(), mat.NewVecDense(len(beta), s.gradient))
		information.Product(jacobian.T(), s.information, jacobian)
		return expansion{s.value, gradient.RawVector().Data, mat.NewSymDense(len(theta), information.RawMatrix().Data)}
	}
}
