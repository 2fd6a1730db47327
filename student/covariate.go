package student

// Covariate is a number that is computed from a feed for each row. Each feed declares its own. Their
// order is that of stored rows and of models' inputs, so a new one goes at the end.
type Covariate uint8

// covariateValues has each covariate's value, or NaN where it is missing.
type covariateValues = [CovariateCount]float64

// covariateSpec declares a covariate.
type covariateSpec struct {
	name   string
	domain Domain
	// byDefault uses it unless the configuration lists others. Setting it on a new covariate would
	// leave every such college with a model that no longer matches, and its next run held.
	byDefault bool
	wording   Wording
}

type declaredCovariate struct {
	covariateSpec
	feed Feed
}

// covariates has the covariates of all feeds, each at its Covariate.
var covariates = func() (all [CovariateCount]declaredCovariate) {
	for feed, spec := range feeds {
		for covariate, declared := range spec.covariates {
			if declared != nil {
				all[covariate] = declaredCovariate{*declared, Feed(feed)}
			}
		}
	}
	return all
}()

// DefaultCovariates are used unless the configuration lists others.
func DefaultCovariates() (defaults []Covariate) {
	for c := range CovariateCount {
		if covariates[c].byDefault {
			defaults = append(defaults, c)
		}
	}
	return defaults
}

// FindCovariate looks a covariate up by name.
func FindCovariate(name string) (Covariate, bool) {
	for c := range CovariateCount {
		if covariates[c].name == name {
			return c, true
		}
	}
	return 0, false
}

func (c Covariate) String() string { return covariates[c].name }

// Feed is the feed that the covariate is computed from.
func (c Covariate) Feed() Feed { return covariates[c].feed }

// Domain is the domain that the covariate belongs to.
func (c Covariate) Domain() Domain { return covariates[c].domain }

// Wording is how the covariate is spoken of.
func (c Covariate) Wording() Wording { return covariates[c].wording }
