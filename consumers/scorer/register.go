package scorer

import (
	"context"

	"termrisk/consumers/journal"
	"termrisk/consumers/outbox"
	"termrisk/internal/kafkaio"
	"termrisk/source"
)

// register journals what is new about this replica: the deployment itself, or its --model.
func (s *Scorer) register(ctx context.Context, publisher *outbox.Publisher) error {
	view := s.Journal.View()
	var entries []journal.Entry
	if view.Deployed == nil {
		starts, err := s.Kafka.TopicEdges(ctx, kafkaio.Start, append(source.TopicsAndControl(s.Config), s.Config.Topics.Changes)...)
		if err != nil {
			return err
		}
		entries = append(entries, journal.Entry{Deployed: &journal.Deployment{Starts: starts, Floor: publisher.EarlierOpenTerm()}})
	}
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
