package journal

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"sync"

	"termrisk/scoring"
	"termrisk/student"
)

// Model is a stored model file.
type Model struct {
	ID   string `json:"id"`
	File []byte `json:"file_gzip"`
}

// EntriesToStore returns the entry that stores a model, or none if the journal has it already.
func (v *View) EntriesToStore(m *scoring.Model) ([]Entry, error) {
	if v.Models[m.ID] != nil {
		return nil, nil
	}
	text, err := m.Marshal()
	if err != nil {
		return nil, err
	}
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err = w.Write(text)
	if err := cmp.Or(err, w.Close()); err != nil {
		return nil, err
	}
	return []Entry{{Model: &Model{ID: m.ID, File: packed.Bytes()}}}, nil
}

// Text returns the model file.
func (m *Model) Text() ([]byte, error) {
	r, err := gzip.NewReader(bytes.NewReader(m.File))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(r, scoring.MaxModelBytes))
}

func (m *Model) load(rules *student.Rules) (*scoring.Model, error) {
	text, err := m.Text()
	if err != nil {
		return nil, err
	}
	model, err := scoring.Unmarshal(text, rules)
	if err != nil {
		return nil, err
	}
	model.ID = m.ID // as published, even if a later release would write the file otherwise
	return model, nil
}

// LoadModel returns one of a view's models, bound to the configuration's rules.
func (j *Journal) LoadModel(v *View, id string) (*scoring.Model, error) {
	stored := v.Models[id]
	if stored == nil {
		return nil, fmt.Errorf("there is no model %q; termrisk model list shows those that were pushed", id)
	}
	model, err := j.models.loader(stored, j.cfg.Rules)()
	if err != nil {
		return nil, fmt.Errorf("model %s: %w", id, err)
	}
	return model, nil
}

// NextModel returns the model for a new run, or why there is none.
func (j *Journal) NextModel(v *View) (*scoring.Model, error) {
	if v.ActiveModel == "" {
		return nil, errors.New("there is no model yet: run termrisk model push")
	}
	return j.LoadModel(v, v.ActiveModel)
}

// modelCache loads each model once. Loading is outside its lock, so that the scorer never waits
// for a model that only the console wants.
type modelCache struct {
	mutex   sync.Mutex
	loaders map[string]modelLoader
}

type modelLoader func() (*scoring.Model, error)

func (c *modelCache) loader(stored *Model, rules *student.Rules) modelLoader {
	const modelsWorthKeeping = 16 // one a term, over the longest career
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.loaders[stored.ID] == nil {
		if c.loaders == nil || len(c.loaders) == modelsWorthKeeping {
			c.loaders = map[string]modelLoader{}
		}
		c.loaders[stored.ID] = sync.OnceValues(func() (*scoring.Model, error) { return stored.load(rules) })
	}
	return c.loaders[stored.ID]
}
