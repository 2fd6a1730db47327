// Package console is the service's read-only face: pages for people, and the same as JSON. It has no
// script and no build step. The Gate tells who a viewer is, from a token or an authenticating proxy.
// Each resource is one thing to look at, and the auditor records every view of a student.
package console

import (
	"context"
	"net/http"

	"go.uber.org/zap"

	"termrisk/config"
	"termrisk/internal/kafkaio"
	"termrisk/live/query"
)

// Options is what the console needs.
type Options struct {
	Config *config.Config
	Gate   *Gate
	Reader *query.Reader
	Kafka  *kafkaio.Client // for the audit topic
	Log    *zap.Logger
}

type console struct {
	cfg    *config.Config
	reader *query.Reader
	gate   *Gate
	audit  *auditor // nil if student data is off
	log    *zap.Logger
	turns  chan struct{}
}

// AddRoutes adds the pages and the API to a mux. If anyone may see student data, it creates the audit topic.
func AddRoutes(ctx context.Context, mux *http.ServeMux, o Options) (err error) {
	c := &console{cfg: o.Config, reader: o.Reader, gate: o.Gate, log: o.Log, turns: make(chan struct{}, requestsAtOnce)}
	if c.gate.configured() {
		if c.audit, err = newAuditor(ctx, o.Kafka, o.Config.Console.AuditTopic); err != nil {
			return err
		}
	}
	c.addRoutes(mux)
	return nil
}
