package console

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"go.uber.org/zap"

	"termrisk/live/query"
)

// Readers share the replica with ingest and scoring, so only a few work at once and the rest wait.
const (
	requestsAtOnce = 4
	longestRequest = 15 * time.Second
)

// request is one that has passed the gate. Its viewer is nil if no gate is configured.
type request struct {
	*http.Request
	viewer *viewer
}

// problem is an error that the viewer may be told.
type problem struct {
	Status  int    `json:"-"`
	Message string `json:"error"`
}

func (p *problem) Error() string { return p.Message }

var (
	errStranger = &problem{http.StatusUnauthorized, "Sign in to see this."}
	errOff      = &problem{http.StatusNotFound, "Student data is off. To turn it on, configure console.token or console.proxy."}
)

// resource is one thing to look at, as a page and as JSON.
type resource struct {
	name, path  string
	hasStudents bool
	read        func(*request) (any, error)
}

func (c *console) addRoutes(mux *http.ServeMux) {
	handle := func(pattern string, h http.HandlerFunc) {
		mux.Handle(pattern, http.NewCrossOriginProtection().Handler(private(h)))
	}
	for _, res := range []resource{
		{"status", "{$}", false, c.status}, {"flags", "flags", true, c.flags},
		{"student", "student", true, c.student}, {"scorecards", "scorecards", false, c.scorecards},
	} {
		handle("GET /console/"+res.path, func(w http.ResponseWriter, r *http.Request) {
			if v, data, p := c.read(res, r); p != nil {
				c.showProblem(w, v, p)
			} else {
				c.show(w, http.StatusOK, res.name, v, data)
			}
		})
		handle("GET /api/v1/"+res.name, func(w http.ResponseWriter, r *http.Request) {
			_, data, p := c.read(res, r)
			writeJSON(w, data, p)
		})
	}
	handle("GET /console/style.css", func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, files, "pages/style.css") })
	mux.Handle("GET /{$}", http.RedirectHandler("/console/", http.StatusFound))
	if c.gate.token != "" {
		handle("GET "+signInPath, c.signIn)
		handle("POST "+signInPath, c.signIn)
		handle("POST /console/sign-out", signOut)
	}
}

// private keeps a response out of caches, frames and other sites' logs, and lets it run nothing.
func private(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", "default-src 'none'; style-src 'self'; img-src data:; form-action 'self'; frame-ancestors 'none'; base-uri 'none'")
		h.Set("Cache-Control", "no-store")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("X-Content-Type-Options", "nosniff")
		next(w, r)
	}
}

func (c *console) read(res resource, r *http.Request) (v *viewer, data any, p *problem) {
	v = c.gate.identify(r)
	if v == nil && c.gate.configured() {
		return nil, nil, errStranger
	} else if v == nil && res.hasStudents {
		return nil, nil, errOff
	}
	ctx, cancel := context.WithTimeout(r.Context(), longestRequest)
	defer cancel()
	select {
	case c.turns <- struct{}{}:
		defer func() { <-c.turns }()
	case <-ctx.Done():
		return v, nil, &problem{http.StatusServiceUnavailable, "The console is busy. Try again."}
	}
	data, err := res.read(&request{r.WithContext(ctx), v})
	if p, told := errors.AsType[*problem](err); told || err == nil {
		return v, data, p
	}
	if errors.Is(err, query.ErrRebuilding) || errors.Is(err, query.ErrGaps) {
		return v, nil, &problem{http.StatusServiceUnavailable, "Not now: " + err.Error() + "."}
	}
	if r.Context().Err() == nil {
		c.log.Warn("the console could not answer", zap.String("page", res.name), zap.Error(err))
	}
	return v, nil, &problem{http.StatusServiceUnavailable, "This cannot be shown just now. The service's log says why."}
}

func writeJSON(w http.ResponseWriter, data any, p *problem) {
	w.Header().Set("Content-Type", "application/json")
	if p != nil {
		data = p
		writeStatus(w, p.Status)
	}
	_ = json.NewEncoder(w).Encode(data) // which fails only if the client has gone
}

func writeStatus(w http.ResponseWriter, status int) {
	if status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", `Bearer realm="termrisk"`)
	}
	w.WriteHeader(status)
}
