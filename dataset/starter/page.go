package starter

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"termrisk/internal/output"
)

// page is the text of a configuration.
type page struct {
	strings.Builder
	todos int
	// isTrial fills each gap with a stand-in, so that the rest can be tried on the files.
	isTrial bool
}

var lineEnds = strings.NewReplacer("\u2028", " ", "\u2029", " ") // YAML ends lines there too

func (p *page) line(format string, args ...any) {
	line := output.Printable(lineEnds.Replace(fmt.Sprintf(format, args...)))
	p.todos += strings.Count(line, "# TODO:")
	p.WriteString(line + "\n")
}

// todo writes a question for the college as a comment.
func (p *page) todo(text string) {
	const width = 120
	line := "# TODO:"
	for _, word := range strings.Fields(text) {
		if len(line)+len(word) >= width {
			p.line("%s", line)
			line = "#"
		}
		line += " " + word
	}
	p.line("%s", line)
}

var (
	plainText = regexp.MustCompile(`^[\pL\pN]([\pL\pN _.+/-]*[\pL\pN_+-])?$`)
	nullText  = regexp.MustCompile(`^(?i:null)$`)
)

// scalar writes text so that YAML reads it back as it is.
func scalar(text string) string {
	if plainText.MatchString(text) && !nullText.MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}

func list(texts []string) string {
	var scalars []string
	for _, text := range texts {
		scalars = append(scalars, scalar(text))
	}
	return "[" + strings.Join(scalars, ", ") + "]"
}

func scalarOrList(texts []string) string {
	if len(texts) == 1 {
		return scalar(texts[0])
	}
	return list(texts)
}

// some names the first few of some columns, for a sentence.
func some(columns []*column) string {
	const few = 12
	if more := len(columns) - few; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(namesOf(columns[:few]), ", "), more)
	}
	return output.Series(namesOf(columns), "and")
}
