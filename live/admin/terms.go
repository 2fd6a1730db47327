package admin

import (
	"context"
	"fmt"
	"slices"
	"time"

	"termrisk/consumers/journal"
	"termrisk/events"
)

// OpenTerm asks for a boundary and waits for the answer: a completed or held run. If the request
// changed nothing, fresh is false and the run is the term's last, if it had one.
func (a *Admin) OpenTerm(ctx context.Context, request events.Control) (run *events.Run, fresh bool, err error) {
	request.Action = events.OpenTerm
	id, err := a.journal.Send(ctx, request)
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
			return view.CompletedRecord(request.Term), false, nil
		}
	}
}

// Withdraw takes back the requests for a term that have not begun a run. It needs no running service.
func (a *Admin) Withdraw(ctx context.Context, term string) error {
	view, err := a.journal.Sync(ctx)
	if err != nil {
		return err
	}
	withdrawal := &journal.Withdrawal{Term: term}
	for _, request := range view.Pending {
		if request.Term == term {
			withdrawal.Requests = append(withdrawal.Requests, request.ID())
		}
	}
	if len(withdrawal.Requests) == 0 {
		return fmt.Errorf("no request for %s is waiting; if it was opened by mistake, open the right term with --back", term)
	}
	if err := a.journal.Write(ctx, journal.Entry{Withdrawn: withdrawal}); err != nil {
		return err
	}
	hasRun := func(request string) bool { return a.journal.View().RunOf(request) != nil }
	if slices.ContainsFunc(withdrawal.Requests, hasRun) {
		return fmt.Errorf("%s opened a moment ago; to undo that, open the right term with --back", term)
	}
	return nil
}
