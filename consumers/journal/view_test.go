package journal_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/consumers/journal"
	"termrisk/events"
	"termrisk/internal/kafkaio"
	"termrisk/scoring"
	"termrisk/student"
)

var calendar = student.NewCalendar([]student.Term{
	{ID: "T0", Starts: time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)},
	{ID: "T1", Starts: time.Date(2021, 1, 1, 0, 0, 0, 0, time.UTC)},
}, time.UTC, 14)

// command is the control record at an offset, sent at 100 times that.
func command(offset int64, control events.Control) *journal.Command {
	return &journal.Command{Place: journal.Place{Offset: offset}, Time: 100 * offset, Order: 100 * offset, Control: control}
}

func TestARequestGoesFromUntriedToHeldToOvertakenToDone(t *testing.T) {
	early := command(1, events.Control{Action: events.OpenTerm, Term: "T1"})
	timely := command(2, events.Control{Action: events.OpenTerm, Term: "T0"})
	var entries []journal.Entry
	after := func(more ...journal.Entry) *journal.View {
		entries = append(entries, more...)
		return journal.NewView(calendar, entries, []*journal.Command{timely, early})
	}
	assert.Equal(t, journal.Untried, after().Pending[0].State)

	held := &events.Run{ID: journal.HeldRunID(early.ID(), scoring.HeldBy(scoring.TooEarly, "")), Status: events.Held}
	view := after(journal.Entry{Answered: &journal.Answer{Request: early.ID(), Run: held}})
	assert.Equal(t, journal.Held, view.Pending[0].State)
	assert.Equal(t, []scoring.HoldRule{scoring.TooEarly}, view.Pending[0].HeldBy)

	opened := journal.Entry{Opened: &journal.Run{Request: timely.ID(), Term: "T0"}}
	view = after(opened, opened)
	assert.True(t, view.RunInProgress())
	assert.Len(t, view.Runs, 1, "a repeat is passed over")

	view = after(journal.Entry{Answered: &journal.Answer{Request: timely.ID(), Run: &events.Run{Status: events.Completed}}})
	assert.False(t, view.RunInProgress())
	require.Len(t, view.Pending, 1)
	assert.Equal(t, journal.Overtaken, view.Pending[0].State)

	assert.Empty(t, after(journal.Entry{Answered: &journal.Answer{Request: early.ID()}}).Pending)
}

func TestALiftingAdmitsOnlyLaterRecords(t *testing.T) {
	erase := command(1, events.Control{Action: events.Erase, Student: "S"})
	lift := command(2, events.Control{Action: events.LiftErasure, Student: "S"})
	assert.True(t, journal.NewView(calendar, nil, []*journal.Command{erase}).IsErasedAt([]byte("S"), 900))

	view := journal.NewView(calendar, []journal.Entry{{Erasure: erase}}, []*journal.Command{lift}) // the erasure has expired from the control topic
	assert.True(t, view.IsErasedAt([]byte("S"), 199))
	assert.False(t, view.IsErasedAt([]byte("S"), 200))
	assert.True(t, view.WasEverErased("S"))
	assert.Equal(t, []journal.Entry{{Erasure: lift}}, view.Unjournalled)
}

func TestAGapIsOpenUntilAllOfItIsAccepted(t *testing.T) {
	p := kafkaio.Partition{Topic: "grades"}
	view := journal.NewView(calendar, []journal.Entry{
		{Deployed: &journal.Deployment{Starts: kafkaio.Offsets{p: 10}}},
		{Accepted: []journal.Gap{{Partition: p, From: 10, To: 20}}},
	}, nil)
	assert.Empty(t, view.OpenGaps(nil, []journal.Gap{{Partition: p, To: 20}}))
	assert.Len(t, view.OpenGaps(nil, []journal.Gap{{Partition: p, To: 21}}), 1)
}

func TestAnErasurePurgesEveryIDWhateverTheClocksSay(t *testing.T) {
	erase := command(1, events.Control{Action: events.Erase, Student: "old"})
	merged := journal.Entry{Time: time.Unix(0, erase.Time+1), Merged: &journal.Merges{Pairs: []journal.Merge{{Old: "old", New: "new"}}}}
	erased := journal.NewView(calendar, []journal.Entry{merged}, []*journal.Command{erase})
	assert.Contains(t, erased.Purges, journal.Purge{Place: erase.Place, Student: "new"})

	lift := command(2, events.Control{Action: events.LiftErasure, Student: "new"})
	lifted := journal.NewView(calendar, []journal.Entry{merged}, []*journal.Command{erase, lift})
	assert.False(t, lifted.IsErased("old"))
	assert.Greater(t, lifted.PeopleVersion(), erased.PeopleVersion())
}
