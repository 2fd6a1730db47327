package outbox

import (
	"context"
	"sync"
	"time"

	"termrisk/config"
	"termrisk/consumers/journal"
	"termrisk/events"
	"termrisk/internal/kafkaio"
)

// Publisher does all of one leadership's writing to Kafka. Its Senders may work at the same time; its
// own methods are for one goroutine, while no Sender is at work.
type Publisher struct {
	*Published
	namespace string
	topics    config.Topics
	journal   *journal.Journal
	producer  *producer
	now       func() time.Time

	runs     map[string]bool // the ids on risk.runs
	lastTerm string          // of the latest that completed
	rejects  *publishedRejects

	progress      Progress
	savedProgress string
	sentMutex     sync.Mutex
	sent          []string // batches that Kafka has, and that are still in the outbox
}

func (p *Publisher) outputTopics() []string {
	return []string{p.topics.Changes, p.topics.Scores, p.topics.Runs, p.topics.Rejects}
}

// NewWriter returns a writer for another topic, which sends only while the publisher may.
func (p *Publisher) NewWriter(partitions []kafkaio.Partition) *kafkaio.Writer {
	w := p.producer.kafka.NewWriter(partitions)
	w.Guard = p.producer.guard
	return w
}

// BeginRun follows the journalling of a run. No later scorer needs the changes that came before it.
func (p *Publisher) BeginRun() {
	p.forgetChanges()
	p.progress.ChangesFrom = p.producer.endsOf(p.topics.Changes)
}

// PublishRun dates a run's record and publishes it, unless it is out already.
func (p *Publisher) PublishRun(ctx context.Context, record *events.Run) error {
	record.Time = events.FormatTime(p.now())
	var m kafkaio.Message
	record.Encode(&m, p.namespace)
	return p.publishOnRuns(ctx, record.ID, &m)
}

// PublishScorecard publishes a scorecard, unless it is out already.
func (p *Publisher) PublishScorecard(ctx context.Context, card *journal.Scorecard) error {
	envelope := events.Run{ID: card.ID(), Term: card.Term, Status: events.Measured, Time: events.FormatTime(p.now())}
	var m kafkaio.Message
	envelope.Encode(&m, p.namespace)
	m.Value = card.Record
	return p.publishOnRuns(ctx, envelope.ID, &m)
}

func (p *Publisher) publishOnRuns(ctx context.Context, id string, m *kafkaio.Message) error {
	if p.runs[id] {
		return nil
	}
	p.runs[id] = true
	m.Time = p.now().UnixNano()
	w := p.producer.writer(0)
	w.Add(p.topics.Runs, m)
	return w.Flush(ctx)
}

// WriteJournal writes the scorer's decisions down. When it returns, the journal's view has them.
func (p *Publisher) WriteJournal(ctx context.Context, entries ...journal.Entry) error {
	if len(entries) == 0 {
		return nil
	}
	return p.journal.WriteWith(ctx, p.producer.writer(0), p.now(), entries...)
}

// SendControl publishes a control record. When it returns, the journal's view has it.
func (p *Publisher) SendControl(ctx context.Context, c events.Control) error {
	if err := p.journal.SendWith(ctx, p.producer.writer(0), p.now(), c); err != nil {
		return err
	}
	_, err := p.journal.Sync(ctx)
	return err
}

// Audit fails if the output topics hold anything that this publisher did not read or write, such as a
// request from a frozen scorer that woke. It also has the next SaveProgress write, which proves the fence.
func (p *Publisher) Audit(ctx context.Context) error {
	p.savedProgress = ""
	ends, err := p.producer.kafka.TopicEdges(ctx, kafkaio.End, p.outputTopics()...)
	if err != nil {
		return err
	}
	return p.producer.checkEnds(ends)
}
