package console_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
	"go.uber.org/zap/zaptest"

	"termrisk/app"
	"termrisk/config"
	"termrisk/console"
	"termrisk/internal/testbed"
	"termrisk/live/query"
	"termrisk/student"
)

const (
	rules = `
terms: [{id: T0, starts: 2015-09-01}, {id: T1, starts: 2016-09-01}, {id: T2, starts: 2017-09-01}, {id: T3, starts: 2018-09-01}]
attributes:
  marks: {type: number, domain: academic, label: entry marks}
  income: {type: number, domain: economic}
  home: {type: category, domain: social}
  sex: {type: category, audit_only: true}
flags: {capacity: 60%, per_group: true}
`
	token       = "a-token-of-twenty-characters"
	proxySecret = "a-secret-of-twenty-characters"
	gates       = "console:\n  token: " + token + "\n  proxy: {secret: " + proxySecret + ", user_header: X-User, groups_header: X-Groups, all_groups: deans}\n"

	oddGroup = `<b id="injected">Art, & "Design"</b>`
	oddID    = `../a/<i id="injected">?x=1&y#z%20` + "wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww"
)

type site struct {
	*app.Server
	bed *testbed.Bed
	t   *testing.T
}

func serve(t *testing.T, settings string) *site {
	return serveAfter(t, settings, func(*testbed.Bed) {})
}

// serveAfter opens three terms of 150 students, a third each in Law, the odd group and none. It does so
// on the fake clock, as does prepare, and then starts the server.
func serveAfter(t *testing.T, settings string, prepare func(*testbed.Bed)) *site {
	b := testbed.NewEmbedded(t, rules+settings)
	stepped := b.ServeStepped(app.Options{})
	var records []string
	for n := range 150 {
		id, marks := fmt.Sprint("s", n), n%20
		if n == 148 {
			id, marks = oddID, -5
		}
		for term := 0; term < 4 && (n >= 30 || n%20 > 3*term || term == 0); term++ {
			record, _ := json.Marshal(map[string]any{
				"student_id": id, "term": fmt.Sprint("T", term), "status": "enrolled", "term_index": term + 1, "group": []any{"Law", oddGroup, nil}[n%3],
				"marks": marks, "home": []string{"hostel", "family"}[n/7%2], "sex": []string{"female", "male"}[n%2],
			})
			records = append(records, string(record))
		}
	}
	b.Send(b.Config.Topics.Of(student.Enrolment), records...)
	b.PushFittedModel(3)
	for _, term := range []string{"T1", "T2", "T3"} {
		b.OpenTerm(term, false)
	}
	prepare(b)
	stepped.Stop()

	server, err := app.NewServer(t.Context(), b.Config, app.Options{Log: zaptest.NewLogger(t)})
	require.NoError(t, err)
	b.Run(server.Run)
	return &site{server, b, t}
}

// get takes headers as name, value, name, value.
func (s *site) get(path string, headers ...string) (int, string) {
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodGet, s.URL()+path, nil)
	require.NoError(s.t, err)
	for ; len(headers) > 0; headers = headers[2:] {
		request.Header.Add(headers[0], headers[1])
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(s.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(s.t, err)
	return response.StatusCode, string(body)
}

func (s *site) flags(parameters string, headers ...string) (flags query.Flags) {
	status, body := s.get("/api/v1/flags"+parameters, headers...)
	require.Equal(s.t, http.StatusOK, status, body)
	require.NoError(s.t, json.Unmarshal([]byte(body), &flags))
	return flags
}

var (
	bearer        = []string{"Authorization", "Bearer " + token}
	studentRoutes = []string{"/console/flags", "/console/student?id=s30", "/api/v1/flags", "/api/v1/student?id=s30"}
)

func advisor(groups string) []string {
	return []string{console.ProxySecretHeader, proxySecret, "X-User", "advisor-1", "X-Groups", groups}
}

func TestStudentDataIsOffByDefault(t *testing.T) {
	s := serve(t, "")
	for _, path := range append(studentRoutes, console.SignInPath) {
		for _, headers := range [][]string{nil, {"Authorization", "Bearer "}, {console.ProxySecretHeader, "", "X-User", "a"}, {"Cookie", console.CookieName + "=" + console.Pass("", time.Now().Unix()+60)}} {
			status, body := s.get(path, headers...)
			assert.Equal(t, http.StatusNotFound, status, path)
			assert.NotContains(t, body, "s30")
		}
	}
	status, body := s.get("/api/v1/status")
	assert.Equal(t, http.StatusOK, status)
	assert.Contains(t, body, `"open_term":"T3"`)
}

func TestWhoSeesWhat(t *testing.T) {
	s := serve(t, gates)
	audit := func() (views []console.AuditRecord) {
		for _, record := range s.bed.Read(s.bed.Config.Console.AuditTopic) {
			views = append(views, console.AuditRecord{})
			require.NoError(t, json.Unmarshal(record.Value, &views[len(views)-1]))
		}
		return views
	}

	t.Run("strangers see nothing", func(t *testing.T) {
		for _, headers := range [][]string{
			nil, {"Authorization", "Bearer " + proxySecret}, {"X-User", "a", "X-Groups", "deans"}, {console.ProxySecretHeader, token, "X-User", "a"},
			{console.ProxySecretHeader, proxySecret}, append(advisor("deans"), "X-User", "another"),
			{"Cookie", console.CookieName + "=" + console.Pass(token, time.Now().Unix()-1)}, {"Cookie", console.CookieName + "=" + console.Pass("another", time.Now().Unix()+60)},
		} {
			for _, path := range append(studentRoutes, "/console/", "/api/v1/scorecards") {
				status, _ := s.get(path, headers...)
				assert.Equal(t, http.StatusUnauthorized, status, "%s %v", path, headers)
			}
		}
		assert.Empty(t, audit())
	})

	t.Run("an advisor sees their groups, and is audited", func(t *testing.T) {
		status, body := s.get("/api/v1/student?id=s30", advisor("Law")...)
		assert.Equal(t, http.StatusOK, status)
		assert.Contains(t, body, `"marks":10`)
		assert.NotRegexp(t, `hostel|family|male|income|social|"facts"`, body, "private attributes stay with the registrar")
		_, refused := s.get("/api/v1/student?id=s31", advisor("Law")...)
		status, unknown := s.get("/api/v1/student?id=nobody", advisor("Law")...)
		assert.Equal(t, []any{http.StatusNotFound, unknown}, []any{status, refused})
		views := audit()
		require.Len(t, views, 2)
		assert.Equal(t, []any{"advisor-1", []string{"s30"}, true, []string{"s31"}, false}, []any{views[0].Viewer, views[0].Students, views[0].Shown, views[1].Students, views[1].Shown})

		law := s.flags("", advisor("Law")...)
		assert.Equal(t, []query.GroupCount{{Group: "Law", Flagged: len(law.Flags)}}, law.Groups)
		assert.Len(t, audit()[2].Students, law.Total)
		assert.Zero(t, s.flags("?group="+url.QueryEscape(oddGroup), advisor("Law")...).Total)
		assert.Zero(t, s.flags("", advisor("")...).Total)
		assert.Zero(t, s.flags("", advisor(" , ")...).Total, "students without a group are not everyone's")
		assert.Len(t, s.flags("", advisor(`Law, "`+strings.ReplaceAll(oddGroup, `"`, `""`)+`"`)...).Groups, 2)
		assert.Len(t, s.flags("", advisor("Law, deans")...).Groups, 3)
	})

	t.Run("pages of flags make up what was published", func(t *testing.T) {
		var ids []string
		for offset := 0; offset < 120; offset += 30 {
			for _, flag := range s.flags(fmt.Sprint("?limit=30&offset=", offset), bearer...).Flags {
				ids = append(ids, flag.Student)
			}
		}
		assert.ElementsMatch(t, s.bed.Hear().Flagged, ids)
		for _, query := range []string{"limit=0", "limit=1001", "offset=-1", "offset=x"} {
			status, _ := s.get("/api/v1/flags?"+query, bearer...)
			assert.Equal(t, http.StatusBadRequest, status, query)
		}
	})

	t.Run("what cannot be audited is not shown", func(t *testing.T) {
		s.bed.Embedded.Kafka.ControlKey(int16(kmsg.Produce), func(r kmsg.Request) (kmsg.Response, error, bool) {
			asked := r.(*kmsg.ProduceRequest)
			response := asked.ResponseKind().(*kmsg.ProduceResponse)
			response.Topics = []kmsg.ProduceResponseTopic{{
				Topic: asked.Topics[0].Topic, TopicID: asked.Topics[0].TopicID,
				Partitions: []kmsg.ProduceResponseTopicPartition{{ErrorCode: kerr.TopicAuthorizationFailed.Code}},
			}}
			return response, nil, true
		})
		status, body := s.get("/api/v1/student?id=s30", bearer...)
		assert.Equal(t, http.StatusServiceUnavailable, status)
		assert.NotContains(t, body, "hazard")
		status, _ = s.get("/api/v1/student?id=s30", bearer...)
		assert.Equal(t, http.StatusOK, status)
	})
}

func TestAWeakGateIsRefused(t *testing.T) {
	for settings, cause := range map[string]string{
		"{token: short}":                     "at least 20 characters",
		"{token_file: /dev/null}":            "is empty",
		"{proxy: {user_header: X-User}}":     "needs a secret",
		"{proxy: {secret: " + token + "}}":   "needs user_header",
		"{audit_topic: campus.risk.changes}": "two purposes",
	} {
		cfg, err := config.Parse([]byte(rules + "console: " + settings))
		if err == nil {
			_, err = console.NewGate(cfg.Console)
		}
		assert.ErrorContains(t, err, cause)
	}
}
