package app

import (
	"context"
	"errors"
	"fmt"

	"termrisk/config"
	"termrisk/consumers/compact"
	"termrisk/consumers/inputs"
	"termrisk/consumers/journal"
	"termrisk/internal/kafkaio"
	"termrisk/live/admin"
	"termrisk/live/export"
	"termrisk/live/query"
	"termrisk/state"
)

// Deployment is a connection to one namespace's topics and state, with the ways to use it.
type Deployment struct {
	Config  *config.Config
	Kafka   *kafkaio.Client
	Store   *state.Store
	Journal *journal.Journal
	Inputs  inputs.Topics

	Reader   *query.Reader
	Admin    *admin.Admin
	Exporter *export.Exporter
}

// Connect reaches a deployment that exists.
func Connect(ctx context.Context, cfg *config.Config) (*Deployment, error) {
	d, err := connect(ctx, cfg, false)
	if errors.Is(err, kafkaio.ErrNoTopic) {
		err = fmt.Errorf("%w; has termrisk serve run with this configuration?", err)
	}
	return d, err
}

func connect(ctx context.Context, cfg *config.Config, createTopics bool) (d *Deployment, err error) {
	d = &Deployment{Config: cfg}
	if d.Store, err = state.Open(ctx, cfg.Namespace, cfg.Redis); err != nil {
		return nil, err
	}
	if d.Kafka, err = kafkaio.Connect(ctx, cfg.Kafka); err != nil {
		d.Store.Close()
		return nil, err
	}
	if createTopics {
		err = d.Kafka.Create(ctx, allTopics(cfg))
	}
	if err == nil {
		d.Journal, err = journal.Open(ctx, cfg, d.Kafka)
	}
	if err != nil {
		d.Close()
		return nil, err
	}
	d.Inputs = inputs.Topics{Config: cfg, Kafka: d.Kafka, Journal: d.Journal}
	d.Reader = query.NewReader(cfg, d.Kafka, d.Store, d.Journal)
	d.Admin = admin.New(cfg, d.Kafka, d.Journal, d.Reader)
	d.Exporter = &export.Exporter{Rules: cfg.Rules, Reader: d.Reader, Journal: d.Journal}
	return d, nil
}

// Close drops the connections.
func (d *Deployment) Close() {
	d.Kafka.Close()
	d.Store.Close()
}

// Retention returns the deployment's retention.
func (d *Deployment) Retention() *compact.Retention {
	return &compact.Retention{Years: d.Config.Retention.Years, Rules: d.Config.Rules, Store: d.Store, Journal: d.Journal}
}
