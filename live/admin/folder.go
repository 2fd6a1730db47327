package admin

import (
	"context"
	"fmt"
	"sync"
	"time"

	"termrisk/consumers/journal"
	"termrisk/dataset"
	"termrisk/events"
	"termrisk/internal/kafkaio"
	"termrisk/live/export"
	"termrisk/student"
)

// Published is what was sent of a folder.
type Published struct {
	Records [student.FeedCount]int
	// FirstSent is when a feed's very files were sent before, if they were and have undated rows.
	FirstSent [student.FeedCount]time.Time
	// OfTheDead counts the undated enrolment rows that were put before their student's death.
	OfTheDead int
	// Merged and Erased count the ids that the folder's aliases or export carried, and the deployment did not know of.
	Merged, Erased int
}

// PublishFolder is Publish for a data folder. Undated rows of files that have been sent before keep the time of
// that first sending, so that they beat no newer record, and no undated row beats a death. Neither holds
// if asNew is set. Aliases, and an export's merges and erasures, go first.
func PublishFolder(ctx context.Context, folder *dataset.Folder, asNew bool) (*Published, error) {
	kafka, err := kafkaio.Connect(ctx, folder.Config.Kafka)
	if err != nil {
		return nil, err
	}
	defer kafka.Close()
	p := &folderPublisher{folder: folder, kafka: kafka, began: time.Now(), asNew: asNew}
	p.journal = sync.OnceValues(func() (*journal.Journal, error) { // which most folders do not need
		if err := kafka.Create(ctx, JournalTopics(folder.Config)); err != nil {
			return nil, err
		}
		return journal.Open(ctx, folder.Config, kafka)
	})
	if err := p.sendPeople(ctx); err != nil {
		return nil, err
	}
	if err := p.sendAliases(ctx); err != nil {
		return nil, err
	}
	p.Records, err = send(ctx, folder.Config, kafka, folder.Messages, func(feed student.Feed, id, value []byte) ([]kafkaio.Header, error) {
		return p.headers(ctx, feed, id, value)
	})
	return &p.Published, err
}

type folderPublisher struct {
	Published
	folder  *dataset.Folder
	kafka   *kafkaio.Client
	began   time.Time
	asNew   bool
	journal func() (*journal.Journal, error)

	view           *journal.View // as of the last lookUp
	deaths         deaths
	lookedUp       [student.FeedCount]bool
	undatedHeaders [student.FeedCount][]kafkaio.Header
}

func (p *folderPublisher) headers(ctx context.Context, feed student.Feed, id, value []byte) ([]kafkaio.Header, error) {
	if !events.IsUndated(value) {
		return nil, nil
	}
	if !p.lookedUp[feed] {
		p.lookedUp[feed] = true
		if err := p.lookUp(ctx, feed); err != nil {
			return nil, fmt.Errorf("finding out whether these undated rows were sent before: %w", err)
		}
	}
	// Files that are new to the journal may be old all the same, and no mistake is worse than this one.
	died, isContradicted := p.deaths.contradictedBy(p.view.Canonical(string(id)), value, p.folder.Config.Rules.Calendar)
	if isContradicted && feed == student.Enrolment {
		before := died.Add(-time.Millisecond)
		if first := p.FirstSent[feed]; first.IsZero() || before.Before(first) {
			p.OfTheDead++
			return []kafkaio.Header{events.FirstSent(before)}, nil
		}
	}
	return p.undatedHeaders[feed], nil
}

// lookUp finds when a feed's files were first sent or, if they never were, writes down that it is now.
func (p *folderPublisher) lookUp(ctx context.Context, feed student.Feed) error {
	digest, err := p.folder.Digest(feed)
	if err != nil {
		return err
	}
	j, err := p.journal()
	if err != nil {
		return err
	}
	p.view = j.View()
	if feed == student.Enrolment && !p.asNew {
		if p.deaths, err = readDeaths(ctx, p.folder.Config, p.kafka, p.view, p.began); err != nil {
			return err
		}
	}
	first, wasSent := p.view.FirstPublished[digest]
	if !wasSent || p.asNew {
		return j.Write(ctx, journal.Entry{Published: digest})
	}
	p.FirstSent[feed] = first
	p.undatedHeaders[feed] = []kafkaio.Header{events.FirstSent(first)}
	return nil
}

// sendAliases is for a service whose own configuration lacks them, since records keep the id that their file gives.
func (p *folderPublisher) sendAliases(ctx context.Context) error {
	if len(p.folder.Config.Aliases) == 0 {
		return nil
	}
	j, err := p.journal()
	if err != nil {
		return err
	}
	entries, err := j.EntriesForAliases()
	if err != nil || len(entries) == 0 {
		return err
	}
	p.Merged += len(entries[0].Merged.Pairs)
	return j.Write(ctx, entries...)
}

func (p *folderPublisher) sendPeople(ctx context.Context) error {
	people, err := export.ReadPeople(p.folder.Dir)
	if err != nil || people == nil {
		return err
	}
	j, err := p.journal()
	if err != nil {
		return err
	}
	view := j.View()
	merges, conflicts := view.Unmerged(people.Merged)
	if conflicts > 0 {
		return fmt.Errorf("%s gives %d ids to other students than this deployment has merged them with", export.PeopleFile, conflicts)
	}
	erased := view.UnknownErasures(people.Erased)
	var entries []journal.Entry
	if len(erased) > 0 {
		entries = append(entries, journal.Entry{Erased: erased})
	}
	if len(merges) > 0 {
		entries = append(entries, journal.Entry{Merged: &journal.Merges{Pairs: merges}})
	}
	p.Merged, p.Erased = len(merges), len(erased)
	return j.Write(ctx, entries...)
}
