package demo

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"termrisk/student"
)

// stay streams the last term's records, leaves its boundary to the visitor, and waits.
func (d *demo) stay(ctx context.Context, dir string, last int) error {
	terms, topics := d.cfg.Rules.Calendar.Terms, d.cfg.Topics
	if _, err := d.stream(ctx, terms[last]); err != nil {
		return err
	}
	id, err := nearestUnflagged(ctx, d.deployment)
	if err != nil {
		return err
	}
	rules, err := os.ReadFile(filepath.Join(d.folder.Dir, "termrisk.yaml"))
	if err != nil {
		return err
	}
	path, broker := filepath.Join(dir, "termrisk.yaml"), d.cfg.Kafka.Brokers[0]
	connections := fmt.Sprintf("namespace: %s\nkafka: {brokers: [%q]}\nredis: {url: %q}\n", d.cfg.Namespace, broker, d.cfg.Redis.URL)
	if err := os.WriteFile(path, append(rules, connections...), 0o600); err != nil {
		return err
	}
	d.say(`
Still running, on loopback and in memory. Stop it with Ctrl-C.
  Console  %[10]s
  Kafka    %[1]s
  Redis    %[2]s
  Metrics  %[3]s/metrics
  Config   %[4]s

Subscribe, send a late grade, and preview and open the next term:
  kcat -b %[1]s -C -o end -t %[5]s
  echo '{"student_id":"%[7]s","term":"%[8]s","course":"LAB202","grade":"F","credits":4}' | kcat -b %[1]s -P -t %[6]s
  termrisk student %[7]s --config %[4]s --show scores
  termrisk preview %[9]s --config %[4]s
  termrisk open-term %[9]s --config %[4]s`,
		broker, d.cfg.Redis.URL, d.server.URL(), path, topics.Changes, topics.Of(student.Grades), id, terms[last-2].ID, terms[last].ID, d.server.SignInLink())
	<-ctx.Done()
	return nil
}
