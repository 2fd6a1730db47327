package scoring

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"termrisk/scoring/model/linear"
	"termrisk/student"
)

const (
	firstFormat = 1
	// fileFormat is the latest. It added seasons, and pem's slopes for each term.
	fileFormat = 2
	// MaxModelBytes is the largest model file that is read.
	MaxModelBytes = 256 << 20
)

type modelFile struct {
	Format int `json:"termrisk_model"`
	Description
	Parameters any `json:"parameters"`
}

// Marshal returns the model file. It holds no student id.
func (m *Model) Marshal() ([]byte, error) {
	const readableBytes = 100 << 10
	file := modelFile{m.format(), m.Description, m.Learnt}
	text, err := json.Marshal(file)
	if err == nil && len(text) < readableBytes {
		text, err = json.MarshalIndent(file, "", " ")
	}
	if err != nil {
		return nil, fmt.Errorf("the fit gave numbers that cannot be stored: %w", err)
	}
	return append(text, '\n'), nil
}

// format is the earliest that holds the model, so that earlier releases read all that they can.
func (m *Model) format() int {
	pem, isPem := m.Learnt.(*linear.Piecewise)
	if m.Seasons.IsZero() && (!isPem || pem.Own == nil) {
		return firstFormat
	}
	return fileFormat
}

func (m *Model) identify() error {
	text, err := m.Marshal()
	digest := sha256.Sum256(text)
	m.ID = fmt.Sprintf("%s-%x", m.Kind, digest[:6])
	return err
}

// Unmarshal reads a model file and binds it to rules. An attribute that the rules lack counts as
// missing, so that a term's model outlives a change of configuration; call Match to refuse that.
func Unmarshal(text []byte, rules *student.Rules) (*Model, error) {
	var parameters json.RawMessage
	file := modelFile{Parameters: &parameters}
	err := json.Unmarshal(text, &file)
	switch {
	case file.Format > fileFormat:
		return nil, fmt.Errorf("the model file has format %d, and this release reads up to format %d", file.Format, fileFormat)
	case err != nil:
		return nil, fmt.Errorf("not a termrisk model file: %w", err)
	case file.Format < firstFormat:
		return nil, errors.New("not a termrisk model file: it has no termrisk_model key")
	}
	kind, err := FindKind(file.Kind)
	if err != nil {
		return nil, err
	}
	m := &Model{Description: file.Description, Learnt: kind.blank()}
	if err = json.Unmarshal(parameters, m.Learnt); err == nil {
		err = m.bindChecked(rules)
	}
	if err != nil {
		return nil, fmt.Errorf("the model file is damaged: %w", err)
	}
	return m, m.identify()
}

func (m *Model) bindChecked(rules *student.Rules) error {
	for _, in := range m.Inputs {
		fits := len(in.Means) <= 1 && len(in.Levels) == 0
		if in.Type == student.Category {
			fits = len(in.Means) == max(len(in.Levels)-1, 0)
		}
		if !fits || !slices.Contains(student.Domains[:], in.Domain) {
			return fmt.Errorf("the input %s is inconsistent", in.Name)
		}
	}
	if err := m.Seasons.check(); err != nil {
		return err
	}
	m.bind(rules)
	wrongWidth := func(x []float64) bool { return len(x) != len(m.Columns) }
	if len(m.Averages) == 0 || slices.ContainsFunc(m.Averages, wrongWidth) {
		return errors.New("its averages do not fit its columns")
	}
	return m.Learnt.Check(len(m.Columns))
}

// configured names the inputs that the rules ask for.
func configured(rules *student.Rules) []string {
	names := []string{}
	for _, in := range InputsOf(rules, rules.Covariates) {
		if in.attribute >= 0 {
			in.Name += " (" + string(in.Type) + ")"
		}
		names = append(names, in.Name)
	}
	return names
}

// Match fails, naming the differences, if the model was fitted under other inputs or another grade
// scale. It also refuses a yardstick.
func (m *Model) Match() error {
	kind, err := FindKind(m.Kind)
	if err != nil {
		return err
	}
	if kind.Yardstick {
		return fmt.Errorf("%s is a yardstick for the term of leaving, and cannot score students; use it with compare", m.Kind)
	}
	var differences []string
	differ := func(wording string, these, those []string) {
		only := slices.DeleteFunc(slices.Clone(these), func(name string) bool { return slices.Contains(those, name) })
		if len(only) > 0 {
			differences = append(differences, fmt.Sprintf(wording, strings.Join(only, ", ")))
		}
	}
	differ("the model uses %s, which the configuration does not offer", m.Configured, configured(m.rules))
	differ("the configuration has %s, which the model was not fitted with", configured(m.rules), m.Configured)
	if err := m.MatchScale(); err != nil {
		differences = append(differences, err.Error())
	}
	if len(differences) > 0 {
		return fmt.Errorf("the model does not match the configuration: %s; fit it again", strings.Join(differences, "; "))
	}
	return nil
}

// MatchScale fails if the model's slopes are for grades of another size, which makes its hazards meaningless.
func (m *Model) MatchScale() error {
	usesGrades := slices.ContainsFunc(m.Inputs, func(in Input) bool { return in.feed() == student.Grades && len(in.Means) > 0 })
	if top := m.rules.Scale.Top(); usesGrades && top != m.GradeTop {
		return fmt.Errorf("the model's grades run to %g points and the configuration's to %g", m.GradeTop, top)
	}
	return nil
}
