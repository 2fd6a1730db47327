// Package console is the service's read-only face: pages for people, and the same as JSON. It has no
// script and no build step. Student data needs a token or an authenticating proxy, and each view is audited.
package console

import (
	"context"
	"net"
	"net/http"

	"go.uber.org/zap"

	"termrisk/config"
	"termrisk/consumers"
	"termrisk/live"
	"termrisk/scoring"
)

// Server is a replica of the service with its upkeep and its console, listening and not yet running.
type Server struct {
	*consumers.Service
	listener net.Listener
	routes   *http.ServeMux
	gate     *gate
}

// NewServer connects, and takes the configured HTTP address. The model may be nil.
func NewServer(ctx context.Context, cfg *config.Config, model *scoring.Model, log *zap.Logger) (_ *Server, err error) {
	s := &Server{}
	if s.gate, err = newGate(cfg.Console); err != nil {
		return nil, err
	}
	if s.Service, err = consumers.NewService(ctx, cfg, model, log); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			s.Close()
		}
	}()
	c := &console{gate: s.gate, log: log, turns: make(chan struct{}, requestsAtOnce)}
	if c.live, err = live.Attach(s.Service, log); err != nil {
		return nil, err
	}
	if s.gate.configured() {
		if c.audit, err = newAuditor(ctx, s.Deployment); err != nil {
			return nil, err
		}
	}
	s.routes = s.Routes()
	c.addRoutes(s.routes)
	if s.listener, err = s.Listen(); err != nil {
		return nil, err
	}
	return s, nil
}

// Run works and answers requests until the context ends.
func (s *Server) Run(ctx context.Context) { s.Serve(ctx, s.listener, s.routes) }

// URL is where the server answers.
func (s *Server) URL() string { return "http://" + s.listener.Addr().String() }

// SignInLink signs in whoever follows it before a session would end. It does not give the token away.
func (s *Server) SignInLink() string { return s.URL() + signInPath + "?pass=" + s.gate.newPass() }
