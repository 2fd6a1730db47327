package report

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"html"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/config"
	"termrisk/dataset"
	"termrisk/evaluation"
	"termrisk/simulate"
	"termrisk/student"
)

func college(t testing.TB, simulated simulate.Options) (*student.Table, Options) {
	t.Helper()
	dir := t.TempDir()
	simulated.Totals = true
	require.NoError(t, simulate.Write(t.Context(), dir, simulated))
	cfg, err := config.Load(filepath.Join(dir, "termrisk.yaml"))
	require.NoError(t, err)
	table, err := (&dataset.Folder{Dir: dir, Config: cfg, Now: time.Now()}).Table(t.Context())
	require.NoError(t, err)
	return table, Options{Options: evaluation.Options{Policy: cfg.Policy}}
}

func written(t *testing.T, table *student.Table, options Options) string {
	t.Helper()
	var page bytes.Buffer
	require.NoError(t, Write(t.Context(), &page, table, options))
	assert.NotRegexp(t, `\bNaN\b|\bInf\b|%!|ZgotmplZ|∞`, page.String())
	return page.String()
}

func TestSmallGroupsAndStudentsAreNeverNamed(t *testing.T) {
	table, options := college(t, simulate.Options{Students: 2000})
	sex := table.Rules.FindAttribute("sex")
	table.Rules.Attributes[sex] = student.Attribute{Name: "sex", Type: student.Category, Domain: student.Social}
	for i := range table.Rows {
		switch row := &table.Rows[i]; {
		case row.Student > "S0001490" && row.Student <= "S0001499":
			row.Group, row.Attributes[sex].Text = "OnlyNine", "OnlyNine"
		case row.Student > "S0001400" && row.Student <= "S0001410":
			row.Group = "FullyTen"
		}
	}
	page := written(t, table, options)
	assert.Contains(t, page, "FullyTen")
	assert.Contains(t, page, "2 groups have no line of their own")
	assert.NotContains(t, page, "OnlyNine")
	assert.NotContains(t, page, "S000")
}

func TestThinDataGivesAPageThatSaysWhatIsMissing(t *testing.T) {
	table, options := college(t, simulate.Options{Students: 150, Intakes: 1, Seed: 2})
	for i := range table.Rows {
		table.Rows[i].Index = 0
	}
	page := written(t, table, options)
	assert.Contains(t, page, "the history is too short for a backtest")
	assert.Contains(t, page, "There is no life table")
	assert.Contains(t, page, "There is no invitation plan")
}

// inspector frames the report at a desk's width and at a phone's, and writes down what the browser made of it.
const inspector = `<!DOCTYPE html><iframe src="/report" width="1100"></iframe><iframe src="/report" width="380"></iframe><pre></pre>
<script>onload = () => document.querySelector("pre").textContent = JSON.stringify([...document.querySelectorAll("iframe")].map(frame => {
	const page = frame.contentDocument, all = [...page.body.querySelectorAll("*")];
	return {
		Text: page.body.textContent,
		Tags: [...new Set(all.map(e => e.localName))],
		Attributes: [...new Set(all.flatMap(e => e.getAttributeNames()))],
		PlotWidths: [...page.querySelectorAll("figure")].map(figure => figure.querySelector("svg").clientWidth),
		Overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
	};
}))</script>`

func chromium(t *testing.T, args ...string) string {
	t.Helper()
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
			defer cancel()
			out, err := exec.CommandContext(ctx, path, append([]string{
				"--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--user-data-dir=" + t.TempDir(),
				"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
			}, args...)...).Output()
			require.NoError(t, err)
			return string(out)
		}
	}
	t.Skip("Chromium is not installed")
	return ""
}

func TestHostileNamesStayTextInChromium(t *testing.T) {
	hostile := map[string]string{
		"Arts":        `<script>fetch("/leak")</script>`,
		"Business":    `"><img src=/leak onerror=alert(1)>`,
		"Engineering": `</text></svg>]]>&amp; {{.Title}} %s $\frac{1}$`,
		"Health":      strings.Repeat("W", 250),
		"Science":     "工学部 كلية \u202eevil\x01\ufffe\nnext\xff",
	}
	table, options := college(t, simulate.Options{Students: 3000})
	for i := range table.Rows {
		table.Rows[i].Group = hostile[table.Rows[i].Group]
	}
	for i := range table.Rules.Calendar.Terms {
		table.Rules.Calendar.Terms[i].ID += "<b>&"
	}
	attack := hostile["Business"]
	options.Title = "</title>" + attack
	options.Sections = []Section{{
		Title: attack, Paragraphs: []string{attack}, Table: &Table{attack, []string{attack, attack}, [][]string{{attack, attack}}},
		Chart: &Intervals{attack, hostile["Science"], []Interval{{attack, 1, math.NaN(), math.NaN(), true}, {"", math.NaN(), 0, math.Inf(1), false}}},
	}}
	page := written(t, table, options)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, known := map[string]string{"/": inspector, "/report": page, "/favicon.ico": ""}[r.URL.Path]
		assert.True(t, known, "the page asked for %s", r.URL)
		fmt.Fprint(w, body)
	}))
	defer server.Close()

	_, seen, _ := strings.Cut(chromium(t, "--dump-dom", server.URL), "<pre>")
	seen, _, _ = strings.Cut(seen, "</pre>")
	var frames []struct {
		Text             string
		Tags, Attributes []string
		PlotWidths       []int
		Overflow         int
	}
	require.NoError(t, json.Unmarshal([]byte(html.UnescapeString(seen)), &frames))
	require.Len(t, frames, 2)
	for _, frame := range frames {
		for _, name := range hostile {
			assert.Contains(t, frame.Text, sanitise(name))
		}
		assert.NotContains(t, frame.Text, "\u202e")
		assert.Subset(t, strings.Fields("header main section nav div h1 h2 h3 p a b i bdi ul li dl dt dd figure figcaption span svg g line circle path polygon polyline table caption thead tbody tr th td"), frame.Tags)
		assert.Subset(t, strings.Fields("id class style href scope dir role aria-label data-column viewBox preserveAspectRatio points d x1 x2 y1 y2 cx cy r"), frame.Attributes)
		assert.Len(t, frame.PlotWidths, 15)
		assert.NotContains(t, frame.PlotWidths, 0, "a plot has no room")
		assert.Zero(t, frame.Overflow, "the page scrolls sideways")
	}

	pdf := filepath.Join(t.TempDir(), "report.pdf")
	chromium(t, "--print-to-pdf="+pdf, server.URL+"/report")
	printed, err := os.ReadFile(pdf)
	require.NoError(t, err)
	assert.InDelta(t, 8, len(regexp.MustCompile(`/Type /Page\b`).FindAll(printed, -1)), 4, "pages")
}

func BenchmarkWrite(b *testing.B) {
	table, options := college(b, simulate.Options{Students: 20_000})
	for b.Loop() {
		require.NoError(b, Write(b.Context(), &bytes.Buffer{}, table, options))
	}
}
