package consumers

import (
	"context"
	"errors"
	"fmt"

	"termrisk/config"
	"termrisk/consumers/journal"
	"termrisk/internal/kafkaio"
	"termrisk/source"
	"termrisk/state"
)

// Deployment is a connection to one namespace's topics and state.
type Deployment struct {
	Config  *config.Config
	Kafka   *kafkaio.Client
	Store   *state.Store
	Journal *journal.Journal
}

// Connect reaches a deployment that exists.
func Connect(ctx context.Context, cfg *config.Config) (*Deployment, error) {
	d, err := connect(ctx, cfg, false)
	if errors.Is(err, kafkaio.ErrNoTopic) {
		err = fmt.Errorf("%w; has termrisk serve run with this configuration?", err)
	}
	return d, err
}

func connect(ctx context.Context, cfg *config.Config, create bool) (d *Deployment, err error) {
	d = &Deployment{Config: cfg}
	if d.Store, err = state.Open(ctx, cfg.Namespace, cfg.Redis); err != nil {
		return nil, err
	}
	if d.Kafka, err = kafkaio.Connect(ctx, cfg.Kafka); err != nil {
		d.Store.Close()
		return nil, err
	}
	if create {
		err = d.Kafka.Create(ctx, allTopics(cfg))
	}
	if err == nil {
		d.Journal, err = journal.Open(ctx, cfg, d.Kafka)
	}
	if err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// Close drops the connections.
func (d *Deployment) Close() {
	d.Kafka.Close()
	d.Store.Close()
}

// inputs lists the topics that a boundary waits for.
func (d *Deployment) inputs() []string {
	return append([]string{d.Config.Topics.Control}, source.Topics(d.Config)...)
}
