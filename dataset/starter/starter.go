// Package starter drafts a configuration from a folder of exports. It guesses only where a wrong
// guess shows: what it cannot know it marks TODO, and leaves so that reading fails until it is filled in.
//
// An export is one file, with the feed and the columns that it seems to have, going by the words that each
// feed declares. A [Draft] is the configuration written from them.
package starter

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"termrisk/dataset"
	"termrisk/internal/output"
	"termrisk/internal/tabular"
	"termrisk/student"
)

// Draft is a starting configuration.
type Draft struct {
	Text  string
	Files int // that it reads
	TODOs int
}

// Write drafts the configuration of the files in dir.
func Write(ctx context.Context, dir string) (*Draft, error) {
	names, err := dataset.ListFiles(dir)
	if err != nil {
		return nil, err
	}
	var d draft
	var skipped []string
	for _, name := range names {
		if stem, format := tabular.Identify(name); format == "" || stem == "truth" {
			continue
		}
		e, err := readExport(ctx, filepath.Join(dir, name))
		switch {
		case err != nil:
			return nil, err
		case e.skipped != "":
			skipped = append(skipped, name+" is not read: "+e.skipped)
		default:
			d.exports = append(d.exports, e)
		}
	}
	if len(d.exports) == 0 {
		feeds := []string{"enrolments"}
		for _, feed := range student.FeedsWithCovariates() {
			feeds = append(feeds, feed.String())
		}
		return nil, fmt.Errorf("%s has no CSV, xlsx or JSON file of %s%s",
			dir, output.Series(feeds, "or"), output.Printable(strings.Join(append([]string{""}, skipped...), "; ")))
	}
	d.line("# Drafted by termrisk init. Settle each TODO, then run: termrisk check --data DIR")
	for _, note := range skipped {
		d.line("# %s.", note)
	}
	d.line("namespace: campus   # prefix of topics, consumer group and Redis keys")
	d.line("timezone: UTC       # the college's own, such as America/Chicago; times without a zone are read in it")
	d.line("census_days: 14     # a term's roster is final this long after it starts")
	d.terms()
	d.grades()
	d.attendance()
	d.attributes()
	d.sources()
	d.line("")
	d.line("flags: {capacity: 15%%}   # a share of the roster, or a head count")
	d.line(`# kafka: {brokers: ["127.0.0.1:9092"]}`)
	d.line(`# redis: {url: "redis://127.0.0.1:6379/0"}`)
	return &Draft{Text: d.text.String(), Files: len(d.exports), TODOs: d.todos}, nil
}

type draft struct {
	exports []*export
	text    strings.Builder
	todos   int
}

func (d *draft) line(format string, args ...any) {
	d.todos += strings.Count(format, "TODO:")
	line := strings.NewReplacer("\u2028", " ", "\u2029", " ").Replace(fmt.Sprintf(format, args...)) // YAML ends lines there too
	d.text.WriteString(output.Printable(line) + "\n")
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
