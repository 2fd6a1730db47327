package consumers

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.uber.org/zap"
)

// Routes returns the probes and the metrics, for more to be added to.
func (s *Service) Routes() *http.ServeMux {
	probe := func(check func() error) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			if err := check(); err != nil {
				http.Error(w, err.Error(), http.StatusServiceUnavailable)
				return
			}
			fmt.Fprintln(w, "ok")
		}
	}
	routes := http.NewServeMux()
	routes.Handle("GET /healthz", probe(s.Live))
	routes.Handle("GET /readyz", probe(s.Ready))
	routes.Handle("GET /metrics", promhttp.HandlerFor(s.metrics.registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4}))
	return routes
}

// Listen takes the configured HTTP address.
func (s *Service) Listen() (net.Listener, error) {
	listener, err := net.Listen("tcp", s.Config.HTTP.Listen)
	if err != nil {
		return nil, fmt.Errorf("http.listen: %w", err)
	}
	return listener, nil
}

// Serve is Run, answering HTTP requests meanwhile.
func (s *Service) Serve(ctx context.Context, listener net.Listener, routes http.Handler) {
	server := &http.Server{
		Handler: routes, ReadTimeout: 10 * time.Second, WriteTimeout: time.Minute, IdleTimeout: 2 * time.Minute,
		MaxHeaderBytes: 64 << 10, ErrorLog: zap.NewStdLog(s.log),
	}
	s.log.Info("listening", zap.Stringer("address", listener.Addr()))
	go func() { _ = server.Serve(listener) }() // which ends only when closed
	s.Run(ctx)
	_ = server.Close()
}
