package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"math"
)

//go:embed page.html
var pageText string

var pageTemplate = template.Must(template.New("page").Funcs(template.FuncMap{"sanitise": sanitise}).Parse(pageText))

type page struct {
	Title, Scope string
	Answer       []string
	Tiles        []tile
	Parts        []part
}

// tile is a headline number.
type tile struct{ Value, Meaning string }

// part answers one question.
type part struct {
	Title      string
	Paragraphs []string
	Figures    []figure
	Tables     []grid
	Facts      [][2]string
}

func (p *part) addParagraph(format string, args ...any) {
	p.Paragraphs = append(p.Paragraphs, sprintf(format, args...))
}

// figure is a plot as an image, so nothing in it can act on the page. Its legend is the page's own text.
type figure struct {
	Title, Caption string
	Image          template.URL
	Legend         []legendEntry
}

type legendEntry struct {
	Name  string
	Style template.CSS
}

// grid is a table whose cells may be shaded.
type grid struct {
	Caption, Note string
	Header        []string
	Rows          [][]cell
}

type cell struct {
	Text  string
	Style template.CSS
}

func (g *grid) add(texts ...string) {
	row := make([]cell, len(texts))
	for i, text := range texts {
		row[i].Text = text
	}
	g.Rows = append(g.Rows, row)
}

// addShaded adds a row of numbers, each tinted by its size against full: red above zero, blue below.
func (g *grid) addShaded(name string, values []float64, full float64, digits int) {
	row := []cell{{Text: name}}
	for _, x := range values {
		c := cell{Text: decimal(x, digits)}
		tint := "213,94,0"
		if x < 0 {
			tint = "0,114,178"
		}
		if strength := min(math.Abs(x)/full, 1); !math.IsNaN(strength) {
			c.Style = template.CSS(fmt.Sprintf("background:rgba(%s,%.2f)", tint, 0.6*strength))
		}
		row = append(row, c)
	}
	g.Rows = append(g.Rows, row)
}
