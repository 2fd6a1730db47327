package scoring

import (
	"errors"
	"fmt"
)

// MaxHorizon is the most terms that anything looks ahead.
const MaxHorizon = 40

// Cutoffs are hazards above which to flag, chosen on held-out predictions.
type Cutoffs struct {
	Horizon int `json:"horizon"` // within how many terms leaving counted
	// Precision has the lowest cutoff that reached a precision of 1%, 2% and so on, as far as any did.
	Precision []float64 `json:"by_precision_percent"`
	// F1 had the best F1 over all rows. It serves a term_index with too few leavers for an entry in F1ByIndex.
	F1        float64         `json:"best_f1"`
	F1ByIndex map[int]float64 `json:"best_f1_by_term_index"`
}

// SetCutoffs stores cutoffs in a model that is not in use yet, which changes its ID.
func (m *Model) SetCutoffs(cutoffs *Cutoffs) error {
	m.Cutoffs = cutoffs
	return m.identify()
}

// NeedsCutoffs reports whether the policy takes its thresholds from the model.
func (p Policy) NeedsCutoffs() bool { return p.Precision > 0 || p.BestF1 }

// Check fails if the model lacks what the policy needs. Call it before flagging anyone.
func (p Policy) Check(m *Model) error {
	switch horizon := max(p.Horizon, 1); {
	case !p.NeedsCutoffs():
	case m == nil || m.Cutoffs == nil:
		return errors.New("flags.precision and flags.best_f1 need cutoffs, and the model has none: fit it again under this configuration")
	case m.Cutoffs.Horizon != horizon:
		return fmt.Errorf("flags.horizon is %d, and the model's cutoffs were chosen for %d: fit it again under this configuration", horizon, m.Cutoffs.Horizon)
	case p.Precision > len(m.Cutoffs.Precision):
		return fmt.Errorf("flags.precision is %d%%, and the model's held-out predictions reach %d%% at best: termrisk plan shows the choices", p.Precision, len(m.Cutoffs.Precision))
	}
	return nil
}
