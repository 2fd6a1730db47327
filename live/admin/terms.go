package admin

import (
	"context"
	"time"

	"termrisk/events"
)

// OpenTerm asks for a boundary and waits for the answer: a completed or held run. If the request
// changed nothing, fresh is false and the run is the term's last, if it had one.
func (a *Admin) OpenTerm(ctx context.Context, term string, force bool) (run *events.Run, fresh bool, err error) {
	id, err := a.journal.Send(ctx, events.Control{Action: events.OpenTerm, Term: term, Force: force})
	if err != nil {
		return nil, false, err
	}
	for {
		view, err := a.journal.Await(ctx, time.Second)
		if err != nil {
			return nil, false, err
		}
		switch answer := view.Answers[id]; {
		case answer == nil:
		case answer.Run != nil:
			return answer.Run, true, nil
		default:
			return view.CompletedRecord(term), false, nil
		}
	}
}
