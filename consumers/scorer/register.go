package scorer

import (
	"context"

	"termrisk/consumers/journal"
	"termrisk/consumers/outbox"
	"termrisk/events"
	"termrisk/internal/kafkaio"
)

// register journals what is new about this replica: the deployment itself, its calendar, its aliases, or its --model.
func (s *Scorer) register(ctx context.Context, publisher *outbox.Publisher) error {
	view := s.Journal.View()
	var entries []journal.Entry
	if view.Deployed == nil {
		deployment, err := s.deploy(ctx, publisher)
		if err != nil {
			return err
		}
		entries = append(entries, journal.Entry{Deployed: deployment})
	}
	if run := view.LatestRun; run != nil && view.RequiredTerms == nil {
		entries = append(entries, journal.Entry{Calendar: run.RequiredTerms(s.Config.Rules.Calendar)})
	}
	merges, err := s.Journal.EntriesForAliases()
	if err != nil {
		return err
	}
	entries = append(entries, merges...)
	// An unchanged --model does not undo a choice that an operator has made since.
	if model := s.StartupModel; model != nil && model.ID != view.StartupModel {
		stored, err := view.EntriesToStore(model)
		if err != nil {
			return err
		}
		entries = append(entries, stored...)
		entries = append(entries, journal.Entry{Activated: &journal.Activation{Model: model.ID, ByFlag: true}})
	}
	return publisher.WriteJournal(ctx, entries...)
}

// deploy describes a deployment whose journal has no beginning: a new one, or one that has lost it.
func (s *Scorer) deploy(ctx context.Context, publisher *outbox.Publisher) (*journal.Deployment, error) {
	if term := publisher.EarlierOpenTerm(); term != "" {
		// The request waits until the loss is accepted. Without it, the flags would stand uncorrected.
		err := publisher.SendControl(ctx, events.Control{Action: events.OpenTerm, Term: term})
		return &journal.Deployment{Floor: term, HadJournal: true}, err
	}
	topics, err := s.inputs().WithControl(ctx)
	if err != nil {
		return nil, err
	}
	starts, err := s.Kafka.TopicEdges(ctx, kafkaio.Start, append(topics, s.Config.Topics.Changes)...)
	return &journal.Deployment{Starts: starts}, err
}
