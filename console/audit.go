package console

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"termrisk/events"
	"termrisk/internal/kafkaio"
)

// auditor records views in a topic of their own, since no student id may go into a log.
type auditor struct {
	kafka *kafkaio.Client
	topic string

	mutex  sync.Mutex
	writer *kafkaio.Writer // nil after a failure
}

// auditRecord is a record of the audit topic.
type auditRecord struct {
	Format   int      `json:"termrisk_audit"`
	Time     string   `json:"time"`
	Viewer   string   `json:"viewer"`
	Address  string   `json:"address"`
	Path     string   `json:"path"`
	Students []string `json:"student_ids"`
	Shown    bool     `json:"shown"`
}

func newAuditor(ctx context.Context, kafka *kafkaio.Client, topic string) (*auditor, error) {
	err := kafka.Create(ctx, []kafkaio.Topic{{Name: topic, Partitions: 1, Settings: kafkaio.KeepAll}})
	return &auditor{kafka: kafka, topic: topic}, err
}

// record returns once Kafka has the view. Nothing may be shown unless it has.
func (a *auditor) record(r *request, shown bool, students ...string) (err error) {
	if len(students) == 0 {
		return nil
	}
	now := time.Now()
	value, _ := json.Marshal(auditRecord{1, events.FormatTime(now), r.viewer.Name, r.RemoteAddr, r.URL.Path, students, shown}) // plain data cannot fail
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.writer == nil {
		a.writer, err = a.kafka.TopicWriter(r.Context(), a.topic)
	}
	if err == nil {
		a.writer.Add(a.topic, &kafkaio.Message{Key: []byte(r.viewer.Name), Value: value, Time: now.UnixNano()})
		err = a.writer.Flush(r.Context())
	}
	if err != nil {
		a.writer = nil
		return fmt.Errorf("auditing a view: %w", err)
	}
	return nil
}
