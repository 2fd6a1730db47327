// Package demo runs the whole loop on a simulated college: the real service, on embedded Kafka and Redis.
package demo

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"go.uber.org/zap"

	"termrisk/app"
	"termrisk/config"
	"termrisk/dataset"
	"termrisk/events"
	"termrisk/internal/embedded"
	"termrisk/live/admin"
	"termrisk/scoring"
	"termrisk/simulate"
	"termrisk/student"
)

// Options says how the demo ends.
type Options struct {
	// Stay keeps it running until the context ends.
	Stay bool
	// ReportDir is where the report goes.
	ReportDir string
	Log       *zap.Logger
}

const (
	students      = 4000
	termsStreamed = 3
)

type demo struct {
	out        io.Writer
	folder     *dataset.Folder
	cfg        *config.Config
	table      *student.Table
	timeline   Timeline
	deployment *app.Deployment
	listener   subscriber
	server     *app.Server
}

func (d *demo) say(format string, args ...any) { fmt.Fprintf(d.out, format+"\n", args...) }

// Run narrates the demo to out.
func Run(ctx context.Context, out io.Writer, options Options) error {
	dir, err := os.MkdirTemp("", "termrisk-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	d := &demo{out: out}
	if err := d.simulate(ctx, filepath.Join(dir, "college")); err != nil {
		return err
	}
	last := len(d.cfg.Rules.Calendar.Terms) - 1 // left for whoever stays
	model, err := d.fit(ctx, last-termsStreamed)
	if err != nil {
		return err
	}
	stop, err := d.serve(ctx, model, options.Log)
	if err != nil {
		return err
	}
	defer stop()

	for term := last - termsStreamed; term < last; term++ {
		if err := d.boundary(ctx, term); err != nil {
			return err
		}
	}
	if err := d.lateGrade(ctx, last-1); err != nil {
		return err
	}
	if err := d.writeReport(ctx, options.ReportDir); err != nil {
		return err
	}
	if options.Stay {
		return d.stay(ctx, dir, last)
	}
	d.say("\nTo open the console, or point your own producer and subscriber at it, run: termrisk demo --stay")
	return nil
}

func (d *demo) simulate(ctx context.Context, dir string) (err error) {
	if err := simulate.Write(ctx, dir, simulate.Options{Students: students, Seed: 1}); err != nil {
		return err
	}
	if d.cfg, err = config.Load(filepath.Join(dir, "termrisk.yaml")); err != nil {
		return err
	}
	d.folder = &dataset.Folder{Dir: dir, Config: d.cfg, Now: time.Now()}
	if d.timeline, err = ReadTimeline(ctx, d.folder); err != nil {
		return err
	}
	d.say("A simulated college: %d students over %d terms, in %d records. Nobody in it is real.", students, len(d.cfg.Rules.Calendar.Terms), len(d.timeline))
	d.table, err = d.folder.Table(ctx)
	return err
}

// fit uses only the outcomes that were settled when the first streamed term began.
func (d *demo) fit(ctx context.Context, first int) (*scoring.Model, error) {
	model, err := scoring.FitTable(ctx, d.table, first-2, scoring.FitOptions{Kind: scoring.DefaultKind})
	if err != nil {
		return nil, err
	}
	t := model.Training
	d.say("\nThe model, fitted on %s to %s (%d student-terms, %d departures):", t.From, t.Through, t.Rows, t.Departures)
	for _, effect := range model.Effects() {
		if effect.Name == "attendance" || effect.Name == "gpa" || effect.Name == "months_in_arrears" {
			d.say("  %s", effect.Sentence)
		}
	}
	return model, nil
}

func (d *demo) serve(ctx context.Context, model *scoring.Model, log *zap.Logger) (stop func(), err error) {
	servers, err := embedded.Start()
	if err != nil {
		return nil, err
	}
	servers.Point(d.cfg)
	d.cfg.Console = config.Console{Token: rand.Text(), AuditTopic: d.cfg.Console.AuditTopic}
	d.cfg.Retention = config.Retention{}
	if d.server, err = app.NewServer(ctx, d.cfg, app.Options{Model: model, Log: log}); err != nil {
		servers.Close()
		return nil, err
	}
	d.deployment = d.server.Replica.Deployment
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { d.server.Run(ctx) })
	return func() {
		cancel()
		running.Wait()
		servers.Close()
	}, nil
}

// stream publishes what was recorded before a term began.
func (d *demo) stream(ctx context.Context, term student.Term) (int, error) {
	var before Timeline
	before, d.timeline = d.timeline.Cut(term.Starts)
	if _, err := admin.Publish(ctx, d.cfg, before.Records()); err != nil {
		return 0, err
	}
	_, err := d.deployment.Reader.AwaitNoLag(ctx)
	return len(before), err
}

func (d *demo) boundary(ctx context.Context, position int) error {
	term := d.cfg.Rules.Calendar.Terms[position]
	records, err := d.stream(ctx, term)
	if err != nil {
		return err
	}
	during, err := d.listener.changes(ctx, d.deployment)
	if err != nil {
		return err
	}
	d.say("\n%s: %d records streamed through Kafka into Redis.", term.ID, records)
	if len(during) > 0 {
		d.say("  On the way, late records and exits changed %d of last term's flags.", len(during))
	}
	run, _, err := d.deployment.Admin.OpenTerm(ctx, events.Control{Term: term.ID})
	if err != nil {
		return err
	}
	d.say("  Run %s: %d scored, %d flagged (%d raised, %d cleared), %.0f departures expected.",
		run.Status, run.Scored, run.Flagged, run.Raised, run.Cleared, run.ExpectedDepartures)
	changes, err := d.listener.changes(ctx, d.deployment)
	d.show(changes)
	return err
}

// lateGrade fails the unflagged student who is nearest the threshold, in a course of the term before.
func (d *demo) lateGrade(ctx context.Context, open int) error {
	id, err := nearestUnflagged(ctx, d.deployment)
	if err != nil {
		return err
	}
	term := d.cfg.Rules.Calendar.Terms[open-1].ID
	value := fmt.Appendf(nil, `{"student_id":%q,"term":%q,"course":"LAB201","grade":"F","credits":4}`, id, term)
	d.say("\nA late grade arrives: %s", value)
	if _, err := admin.Publish(ctx, d.cfg, Timeline{{Feed: student.Grades, ID: []byte(id), Value: value}}.Records()); err != nil {
		return err
	}
	if _, err := d.deployment.Reader.AwaitNoLag(ctx); err != nil {
		return err
	}
	changes, err := d.listener.changes(ctx, d.deployment)
	d.show(changes)
	return err
}
