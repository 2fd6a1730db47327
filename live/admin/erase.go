package admin

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"termrisk/events"
	"termrisk/internal/output"
	"termrisk/live/query"
	"termrisk/scoring"
	"termrisk/source"
)

// Erase erases a student, waits until Redis has forgotten them, and reports whether it knew them.
func (a *Admin) Erase(ctx context.Context, id string) (wasKnown bool, err error) {
	if wasKnown, err = a.reader.IsStored(ctx, id); err != nil {
		return false, err
	}
	if err := a.sendAbout(ctx, events.Erase, id); err != nil {
		return false, err
	}
	if _, err := a.reader.CatchUp(ctx, query.Published); err != nil {
		return false, fmt.Errorf("the erasure is recorded and the student is hidden, but it is not carried out yet: %w", err)
	}
	return wasKnown, a.checkErased(ctx, id)
}

// checkErased looks for what the erasure should have removed, under each of the student's ids.
func (a *Admin) checkErased(ctx context.Context, id string) error {
	isStored, err := a.reader.IsStored(ctx, id)
	if err == nil && isStored {
		err = errors.New("the student is still in Redis; see termrisk status, and erase them again")
	}
	if err != nil {
		return fmt.Errorf("the erasure is recorded and the student is hidden, but it is not confirmed: %w", err)
	}
	return nil
}

// LiftErasure lets new records about a student in again.
func (a *Admin) LiftErasure(ctx context.Context, id string) error {
	view, err := a.journal.Sync(ctx)
	if err != nil {
		return err
	}
	if !view.IsErased(a.reader.CanonicalID(id)) {
		return errors.New("this student is not erased")
	}
	return a.sendAbout(ctx, events.LiftErasure, id)
}

// sendAbout sends a control record about a student, unless the service would reject it.
func (a *Admin) sendAbout(ctx context.Context, action events.Action, id string) error {
	id, err := a.checkID(id)
	if err != nil {
		return err
	}
	_, err = a.journal.Send(ctx, events.Control{Action: action, Student: a.reader.CanonicalID(id)})
	return err
}

// Remnant is what a topic may still hold of an erased student, and for how long.
type Remnant struct{ Topic, Holds, Kept string }

// Remnants lists what an erasure cannot reach, since Kafka deletes no single record.
func (a *Admin) Remnants(ctx context.Context, id string) (remnants []Remnant) {
	topics := a.cfg.Topics
	inUse, err := a.inputs.InUse(ctx)
	if err != nil { // then any of them may be
		inUse = source.Topics(a.cfg)
	}
	for _, topic := range inUse {
		remnants = append(remnants, Remnant{Topic: topic, Holds: "the records that were sent; termrisk ignores them"})
	}
	remnants = append(remnants,
		Remnant{Topic: topics.Changes, Holds: "past flags, with hazards and reasons"},
		Remnant{Topic: topics.Scores, Holds: "past scores, behind a tombstone"},
		Remnant{Topic: topics.Control, Holds: "the id, in the request"},
		Remnant{Topic: topics.Journal, Holds: a.journalRemnant(id)},
		Remnant{Topic: topics.History, Holds: "past scores, behind a copy without them"},
		Remnant{Topic: a.cfg.Console.AuditTopic, Holds: "the id, if the student was viewed in the console"},
	)
	var names []string
	for _, remnant := range remnants {
		names = append(names, remnant.Topic)
	}
	retentions, _ := a.kafka.Retentions(ctx, names...) // what cannot be read is said to be unknown
	for i := range remnants {
		switch retention, known := retentions[remnants[i].Topic]; {
		case !known:
			remnants[i].Kept = "unknown: the topic is absent, or its settings cannot be read"
		case retention.Expires:
			remnants[i].Kept = "until the topic's retention.ms or retention.bytes deletes it"
		case retention.Compacted && (remnants[i].Topic == topics.Scores || remnants[i].Topic == topics.History):
			remnants[i].Kept = "until the topic is next compacted"
		default:
			remnants[i].Kept = "for ever, under the topic's present settings"
		}
	}
	return remnants
}

// journalRemnant says what the journal keeps. A threshold names the last student flagged, since ties go by id.
func (a *Admin) journalRemnant(id string) string {
	view := a.journal.View()
	ids := view.IDsOf(a.reader.CanonicalID(id))
	holds := "the id, to keep the erasure in force"
	if len(ids) > 1 {
		holds = fmt.Sprintf("the student's %d ids, to keep their merge and the erasure in force", len(ids))
	}
	var terms []string
	isTheirs := func(t *scoring.Threshold) bool { return t != nil && slices.Contains(ids, t.Student) }
	for _, run := range view.Runs {
		if isTheirs(run.Thresholds.Overall) || slices.ContainsFunc(slices.Collect(maps.Values(run.Thresholds.Groups)), isTheirs) {
			terms = append(terms, run.Term)
		}
	}
	if len(terms) > 0 {
		holds += "; and their hazard in " + output.Series(slices.Compact(terms), "and") + ", as the threshold for a flag"
	}
	return holds
}
