package console

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	"go.uber.org/zap"

	"termrisk/evaluation"
	"termrisk/live/query"
	"termrisk/student"
)

//go:embed pages
var files embed.FS

var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"percent": percent, "number": number, "value": value, "parts": parts, "chart": newChart,
	"percentRange": func(e evaluation.Estimate) string { return interval(e, percent) },
	"numberRange":  func(e evaluation.Estimate) string { return interval(e, number) },
	"drifted":      func(shift *float64) bool { return shift != nil && math.Abs(*shift) >= 0.25 },
	"missingNote":  func() string { return query.MissingScores },
}).ParseFS(files, "pages/*.html"))

// frame is what every page is given.
type frame struct {
	Page, Namespace string
	Viewer          *viewer
	Navigable       bool
	TakesToken      bool
	Data            any

	rules *student.Rules
}

// When gives a moment on the college's clock.
func (f frame) When(t time.Time) string {
	return t.In(f.rules.Calendar.Zone).Format("2 Jan 2006, 15:04")
}

// Label is what people call a covariate, an attribute or a field.
func (f frame) Label(name string) string { return f.rules.DisplayName(name) }

// ColumnLabel is the Label of a model's column, such as "home=hostel" or "marks missing".
func (f frame) ColumnLabel(input, column string) string {
	return f.Label(input) + strings.Replace(strings.TrimPrefix(column, input), "=", ": ", 1)
}

func (c *console) show(w http.ResponseWriter, status int, page string, v *viewer, data any) {
	cfg := c.cfg
	f := frame{page, cfg.Namespace, v, v != nil || !c.gate.configured(), c.gate.token != "", data, cfg.Rules}
	var html bytes.Buffer
	if err := templates.ExecuteTemplate(&html, page+".html", f); err != nil {
		c.log.Error("the console could not draw a page", zap.String("page", page), zap.Error(err))
		http.Error(w, "This page could not be drawn.", http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	writeStatus(w, status)
	_, _ = html.WriteTo(w) // which fails only if the client has gone
}

func (c *console) showProblem(w http.ResponseWriter, v *viewer, p *problem) {
	c.show(w, p.Status, "problem", v, p)
}

const undefined = "–"

func percent(x float64) string {
	if math.IsNaN(x) {
		return undefined
	}
	return strconv.FormatFloat(math.Round(1000*x)/10+0, 'f', 1, 64) + "%"
}

func number(x float64) string {
	if math.IsNaN(x) {
		return undefined
	}
	return strconv.FormatFloat(math.Round(100*x)/100+0, 'f', 2, 64)
}

func interval(e evaluation.Estimate, format func(float64) string) string {
	if math.IsNaN(e.Low) {
		return ""
	}
	return format(e.Low) + " to " + format(e.High)
}

// value formats a covariate.
func value(name string, v any) string {
	switch v := v.(type) {
	case nil:
		return undefined
	case bool:
		return map[bool]string{true: "yes", false: "no"}[v]
	case float64:
		if covariate, isBuiltIn := student.FindCovariate(name); isBuiltIn && covariate.Wording().Percent {
			return fmt.Sprintf("%.0f%%", 100*v)
		}
		return strings.TrimSuffix(number(v), ".00")
	}
	return fmt.Sprint(v)
}

type part struct {
	Name, Points string
	Raises       bool
}

// parts lists the parts of a change that are large enough to show, in percentage points.
func parts(s *query.Split) (shown []part) {
	add := func(name string, x float64) {
		if math.Abs(x) >= 0.0005 {
			shown = append(shown, part{name, strings.Replace(fmt.Sprintf("%+.1f", 100*x), "-", "−", 1), x > 0})
		}
	}
	if s != nil {
		add("corrected data", s.Corrected)
		add("new behaviour", s.Behaviour)
		add("term’s baseline", s.Baseline)
		add("new model", s.Model)
		add("moved threshold", s.Threshold)
	}
	return shown
}
