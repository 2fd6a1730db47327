package scoring

import (
	"context"
	"fmt"
	"strings"

	"termrisk/scoring/model"
	"termrisk/scoring/model/logistic"
)

// DefaultKind is fitted unless another is asked for.
const DefaultKind = "logistic"

// Kind is one way to fit a model.
type Kind struct {
	Name  string
	About string
	fit   func(context.Context, *model.Data, model.Options) (model.Model, error)
	blank func() model.Model // for a model file's parameters to be read into
}

// Kinds lists every kind, simplest first.
var Kinds = []Kind{
	{Name: "logistic", About: "logistic hazard by maximum likelihood", fit: logistic.Fit, blank: func() model.Model { return &logistic.Model{} }},
}

// FindKind looks a kind up by name.
func FindKind(name string) (*Kind, error) {
	var names []string
	for i := range Kinds {
		if Kinds[i].Name == name {
			return &Kinds[i], nil
		}
		names = append(names, Kinds[i].Name)
	}
	return nil, fmt.Errorf("model kind %q is unknown; choose from %s", name, strings.Join(names, ", "))
}
