package scoring

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"termrisk/scoring/model"
	"termrisk/scoring/model/bayes"
	"termrisk/scoring/model/blend"
	"termrisk/scoring/model/calibrated"
	"termrisk/scoring/model/kernel"
	"termrisk/scoring/model/linear"
	"termrisk/scoring/model/network"
	"termrisk/scoring/model/trees"
	"termrisk/student"
)

// DefaultKind is fitted unless another is asked for.
const DefaultKind = "logistic"

// Kind is one way to fit a model.
type Kind struct {
	Name  string
	About string
	// Yardstick marks a kind that is only there to be compared with, and is never served.
	Yardstick bool
	// HoldsRows marks a kind whose model file has the covariates of some training rows.
	HoldsRows bool

	fit      learner
	blank    func() model.Model // for a model file's parameters to be read into
	rich     bool               // it takes more covariates than the configuration lists
	survival bool               // it has a survival curve of its own
}

// covariates lists those that the kind takes. A rich kind takes all that come from enrolment or
// from a feed that the configured ones use, and so still leaves out a feed that the college does.
func (k *Kind) covariates(rules *student.Rules) (all []student.Covariate) {
	if !k.rich {
		return rules.Covariates
	}
	for c := range student.CovariateCount {
		sameFeed := func(configured student.Covariate) bool { return configured.Feed() == c.Feed() }
		if c.Feed() == student.Enrolment || slices.ContainsFunc(rules.Covariates, sameFeed) {
			all = append(all, c)
		}
	}
	return all
}

type learner func(context.Context, *model.Data, model.Options) (model.Model, error)

// by makes a learner of a function that returns its own type of model.
func by[M model.Model](fit func(context.Context, *model.Data, model.Options) (M, error)) learner {
	return func(ctx context.Context, data *model.Data, options model.Options) (model.Model, error) {
		return fit(ctx, data, options)
	}
}

func blank[M any, P interface {
	*M
	model.Model
}]() model.Model {
	return P(new(M))
}

// Kinds lists every kind, simplest first.
var Kinds = []Kind{
	{Name: "logistic", About: "logistic hazard by maximum likelihood", fit: by(linear.Logistic), blank: blank[linear.Model]},
	{Name: "ridge", About: "logistic hazard with shrunken coefficients", fit: by(linear.Ridge), blank: blank[linear.Model]},
	{Name: "lasso", About: "logistic hazard that drops weak columns", fit: by(linear.Lasso), blank: blank[linear.Model]},
	{Name: "weibull", About: "proportional hazards, with a baseline that is a power of time", survival: true, fit: by(linear.Weibull), blank: blank[linear.Parametric]},
	{Name: "gompertz", About: "proportional hazards, with a baseline exponential in time", survival: true, fit: by(linear.Gompertz), blank: blank[linear.Parametric]},
	{Name: "cox", About: "Cox regression with time-varying covariates", survival: true, fit: by(linear.Cox), blank: blank[linear.Model]},
	{Name: "pem", About: "piecewise exponential model, with slopes for each term", survival: true, fit: by(linear.PiecewiseExponential), blank: blank[linear.Piecewise]},
	{Name: "competing-risks", About: "separate hazards of leaving, transferring and graduating", fit: by(linear.CompetingRisks), blank: blank[linear.Competing]},
	{Name: "mtlr", About: "multi-task logistic regression", survival: true, fit: by(network.MTLR), blank: calibrated.Blank[network.Single]},
	{Name: "naive-bayes", About: "Gaussian naive Bayes", fit: by(bayes.Fit), blank: calibrated.Blank[bayes.Classes]},
	{Name: "svm-linear", About: "support vector machine, linear kernel", fit: by(kernel.LinearSVM), blank: calibrated.Blank[kernel.Machine]},
	{Name: "tree", About: "one classification tree", fit: by(trees.Single), blank: calibrated.Blank[trees.Vote]},
	{Name: "boosted", About: "gradient-boosted trees", fit: by(trees.Boosted), blank: calibrated.Blank[trees.Sum]},
	{Name: "forest", About: "random forest", fit: by(trees.Forest), blank: calibrated.Blank[trees.Vote]},
	{Name: "rsf", About: "random survival forest", survival: true, fit: by(trees.SurvivalForest), blank: calibrated.Blank[trees.Vote]},
	{Name: "csf", About: "conditional survival forest", survival: true, fit: by(trees.ConditionalForest), blank: calibrated.Blank[trees.Vote]},
	{Name: "knn", About: "nearest neighbours", HoldsRows: true, fit: by(kernel.Nearest), blank: calibrated.Blank[kernel.Neighbours]},
	{Name: "svm", About: "support vector machine, radial kernel", HoldsRows: true, fit: by(kernel.RadialSVM), blank: calibrated.Blank[kernel.Machine]},
	{Name: "mlp", About: "multilayer perceptron", fit: by(network.Perceptron), blank: calibrated.Blank[network.Single]},
	{Name: "cnn", About: "convolutional network", fit: by(network.Convolutional), blank: calibrated.Blank[network.Single]},
	{Name: "deepsurv", About: "Cox regression with a network", survival: true, fit: by(network.DeepSurv), blank: calibrated.Blank[network.Single]},
	{Name: "n-mtlr", About: "multi-task logistic regression with a network", survival: true, fit: by(network.NeuralMTLR), blank: calibrated.Blank[network.Single]},
	{Name: "pem-snn", About: "piecewise exponential networks that keep the three domains apart", survival: true, fit: by(network.PiecewiseStructural), blank: network.BlankStructural},
	{Name: "pem-nn", About: "piecewise exponential networks", survival: true, fit: by(network.Piecewise), blank: calibrated.Blank[network.Committee]},
	{Name: "auto", About: "a tuned blend of the strongest learners, on richer history", rich: true, fit: by(blend.Fit), blank: blend.Blank},
	{Name: "linear-time", About: "least squares for the term of leaving", Yardstick: true, fit: by(kernel.LinearTime), blank: kernel.BlankTimeRegression},
	{Name: "svr-time", About: "support vector regression for the term of leaving", Yardstick: true, HoldsRows: true, fit: by(kernel.SVRTime), blank: kernel.BlankTimeRegression},
}

// FindKind looks a kind up by name, in any letter case.
func FindKind(name string) (*Kind, error) {
	var names []string
	for i := range Kinds {
		if strings.EqualFold(Kinds[i].Name, strings.TrimSpace(name)) {
			return &Kinds[i], nil
		}
		names = append(names, Kinds[i].Name)
	}
	return nil, fmt.Errorf("model kind %q is unknown; choose from %s", name, strings.Join(names, ", "))
}

// AllKinds stands for every kind in a list of names.
const AllKinds = "all"

// FindKinds looks several kinds up, and returns each once, simplest first.
func FindKinds(names []string) (kinds []*Kind, err error) {
	wanted := map[*Kind]bool{}
	for _, name := range names {
		if strings.EqualFold(name, AllKinds) {
			continue
		}
		kind, err := FindKind(name)
		if err != nil {
			return nil, err
		}
		wanted[kind] = true
	}
	all := slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, AllKinds) })
	for i := range Kinds {
		if all || wanted[&Kinds[i]] {
			kinds = append(kinds, &Kinds[i])
		}
	}
	if len(kinds) == 0 {
		return nil, errors.New("no model kind is named")
	}
	return kinds, nil
}

// HoldsRows reports whether the model's file has the covariates of some training rows.
func (m *Model) HoldsRows() bool {
	kind, err := FindKind(m.Kind)
	return err == nil && kind.HoldsRows
}
