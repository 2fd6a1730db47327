package consumers

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
)

func TestLivenessFailsOnlyForAStuckLoop(t *testing.T) {
	for silence, wanted := range map[time.Duration]int{29 * time.Minute: http.StatusOK, 31 * time.Minute: http.StatusServiceUnavailable} {
		s := &Service{Deployment: &Deployment{}, metrics: &metrics{registry: prometheus.NewRegistry()}}
		s.health.report("merger", assert.AnError)
		s.health.parts["scorer"] = pulse{at: time.Now().Add(-silence)}
		response := httptest.NewRecorder()
		s.Routes().ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/healthz", nil))
		assert.Equal(t, wanted, response.Code, response.Body)
	}
}
