package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"math"
	"regexp"
	"slices"
	"strings"
)

var (
	//go:embed page.html
	pageText string
	//go:embed page.css
	styles template.CSS
)

var pageTemplate = template.Must(template.New("page").Funcs(template.FuncMap{
	"sanitise": sanitise, "prose": prose, "numbers": numbers, "hasLongWord": hasLongWord, "styles": func() template.CSS { return styles },
}).Parse(pageText))

var (
	quotation      = regexp.MustCompile(`“[^”]*”`)
	bracketedRange = regexp.MustCompile(`\(\S+ to \S+\)$`)
)

func escaped(text string) string { return template.HTMLEscapeString(sanitise(text)) }

// prose sets each quoted name apart, so that one written from right to left does not reorder the numbers beside it.
func prose(text string) template.HTML {
	return template.HTML(quotation.ReplaceAllString(escaped(text), "<bdi>$0</bdi>"))
}

// numbers keeps a cell's range on one line.
func numbers(text string) template.HTML {
	return template.HTML(bracketedRange.ReplaceAllString(escaped(text), `<span class="range">$0</span>`))
}

// hasLongWord reports whether a heading would make its column too wide, unless its words may be broken.
func hasLongWord(heading string) bool {
	return slices.ContainsFunc(strings.Fields(heading), func(word string) bool { return len(word) > 11 })
}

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

// IsWide reports whether the table needs more than a phone's width.
func (g grid) IsWide() bool { return len(g.Header) > 3 }

// Slices cuts a table that would run off a sheet of paper into even ones, each with the names of the rows.
func (g grid) Slices() (all []grid) {
	const mostColumns = 8
	columns := len(g.Header) - 1
	count := max((columns+mostColumns-1)/mostColumns, 1)
	for i := range count {
		from, to := 1+i*columns/count, 1+(i+1)*columns/count
		slice := grid{Caption: g.Caption, Header: slices.Concat(g.Header[:1], g.Header[from:to])}
		if i > 0 {
			slice.Caption += ", continued"
		}
		for _, row := range g.Rows {
			slice.Rows = append(slice.Rows, slices.Concat(row[:1], row[from:to]))
		}
		all = append(all, slice)
	}
	return all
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
			c.Style = template.CSS(fmt.Sprintf("background:rgba(%s,%.2f)", tint, 0.5*strength))
		}
		row = append(row, c)
	}
	g.Rows = append(g.Rows, row)
}
