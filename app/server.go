package app

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.uber.org/zap"

	"termrisk/config"
	"termrisk/console"
)

// Server is a replica with its probes, metrics and console, listening and not yet running.
type Server struct {
	Replica  *Replica
	gate     *console.Gate
	routes   *http.ServeMux
	listener net.Listener
}

// NewServer connects, and takes the configured HTTP address.
func NewServer(ctx context.Context, cfg *config.Config, o Options) (*Server, error) {
	gate, err := console.NewGate(cfg.Console)
	if err != nil {
		return nil, err
	}
	replica, err := NewReplica(ctx, cfg, o)
	if err != nil {
		return nil, err
	}
	s := &Server{Replica: replica, gate: gate, routes: http.NewServeMux()}
	if err := s.listen(ctx); err != nil {
		replica.Deployment.Close()
		return nil, err
	}
	return s, nil
}

func (s *Server) listen(ctx context.Context) error {
	r, d := s.Replica, s.Replica.Deployment
	s.routes.Handle("GET /healthz", probe(r.loops.Health.Live))
	s.routes.Handle("GET /readyz", probe(r.loops.Health.Ready))
	s.routes.Handle("GET /metrics", promhttp.HandlerFor(r.metrics, promhttp.HandlerOpts{MaxRequestsInFlight: 4}))
	err := console.AddRoutes(ctx, s.routes, console.Options{Config: d.Config, Gate: s.gate, Reader: d.Reader, Kafka: d.Kafka, Log: r.log})
	if err != nil {
		return err
	}
	if s.listener, err = net.Listen("tcp", d.Config.HTTP.Listen); err != nil {
		return fmt.Errorf("http.listen: %w", err)
	}
	return nil
}

func probe(check func() error) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if err := check(); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	}
}

// Run works and answers requests until the context ends.
func (s *Server) Run(ctx context.Context) {
	log := s.Replica.log
	server := &http.Server{
		Handler: s.routes, ReadTimeout: 10 * time.Second, WriteTimeout: time.Minute, IdleTimeout: 2 * time.Minute,
		MaxHeaderBytes: 64 << 10, ErrorLog: zap.NewStdLog(log),
	}
	log.Info("listening", zap.Stringer("address", s.listener.Addr()))
	go func() { _ = server.Serve(s.listener) }() // which ends only when closed
	s.Replica.Run(ctx)
	_ = server.Close()
}

// URL is where the server answers.
func (s *Server) URL() string { return "http://" + s.listener.Addr().String() }

// SignInLink signs in whoever follows it before a session would end.
func (s *Server) SignInLink() string { return s.URL() + s.gate.SignInPath() }
