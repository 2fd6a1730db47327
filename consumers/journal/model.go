package journal

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"io"

	"termrisk/scoring"
	"termrisk/student"
)

// Model is a stored model file.
type Model struct {
	ID   string `json:"id"`
	File []byte `json:"file_gzip"`
}

// NewModel packs a model for the journal.
func NewModel(m *scoring.Model) (*Model, error) {
	text, err := m.Marshal()
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, writeErr := w.Write(text)
	err = cmp.Or(err, writeErr, w.Close())
	return &Model{m.ID, packed.Bytes()}, err
}

// Text returns the model file.
func (m *Model) Text() ([]byte, error) {
	r, err := gzip.NewReader(bytes.NewReader(m.File))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(r, scoring.MaxModelBytes))
}

// Load reads the model, bound to rules.
func (m *Model) Load(rules *student.Rules) (*scoring.Model, error) {
	text, err := m.Text()
	if err != nil {
		return nil, err
	}
	model, err := scoring.Unmarshal(text, rules)
	if err == nil {
		model.ID = m.ID // as published, even if a later release would spell the file otherwise
	}
	return model, err
}
