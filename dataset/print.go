package dataset

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"termrisk/internal/output"
	"termrisk/student"
)

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// page is a report in the making. Whatever is written to it stays on its line and cannot drive a terminal.
type page struct{ bytes.Buffer }

func (p *page) line(format string, args ...any) {
	p.WriteString(output.Printable(fmt.Sprintf(format, args...)) + "\n")
}

// Print writes the checkup for a person to read.
func (c *Checkup) Print(w io.Writer) error {
	var p page
	for _, in := range c.Inputs {
		c.printInput(&p, in)
	}
	if c.Survey != nil {
		c.printCoverage(&p)
	}
	if len(c.Doubts) > 0 {
		p.line("Worth a look")
		for _, doubt := range c.Doubts {
			p.line("  %s", doubt)
		}
		p.line("")
	}
	c.printProblems(&p)
	_, err := p.WriteTo(w)
	return err
}

func (c *Checkup) printInput(p *page, in *Input) {
	p.line("%s: %s", in.Name, in.Kind)
	p.line("  %s read, %d skipped, %d bad", plural(in.Records, "record"), in.Skipped, in.Bad)
	var terms []string
	for term, records := range in.ByTerm {
		if records > 0 && c.Survey == nil {
			terms = append(terms, fmt.Sprintf("%s %d", c.rules.Calendar.Terms[term].ID, records))
		}
	}
	for _, part := range [][2]string{
		{"fields", strings.Join(in.Used, ", ")}, {"not read", strings.Join(in.Unused, ", ")}, {"by term", strings.Join(terms, ", ")}, {"first", in.Example},
	} {
		if part[1] != "" {
			p.line("  %-9s %s", part[0]+":", part[1])
		}
	}
	p.line("")
}

func (c *Checkup) printCoverage(p *page) {
	feeds := slices.DeleteFunc(student.FeedsBesideEnrolment(), func(feed student.Feed) bool { return feed.IsOptional() && !c.Survey.covers(feed) })
	p.line("Students in each term, and the share of them that each feed covers")
	table := tabwriter.NewWriter(p, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprint(table, "term\tstudents\t")
	for _, feed := range feeds {
		heading := feed.String()
		if feed == student.Students {
			heading = "student table"
		}
		fmt.Fprintf(table, "%s\t", heading)
	}
	fmt.Fprintln(table)
	for term, t := range c.Survey.Terms {
		fmt.Fprintf(table, "%s\t%d\t", output.Printable(c.rules.Calendar.Terms[term].ID), t.Students)
		for _, feed := range feeds {
			if t.Covered[feed] == 0 {
				fmt.Fprint(table, "-\t")
			} else {
				fmt.Fprintf(table, "%d%%\t", 100*t.Covered[feed]/t.Students) // rounded down, so that 100% is all
			}
		}
		fmt.Fprintln(table)
	}
	_ = table.Flush() // to memory
	p.line("")
}

func (c *Checkup) printProblems(p *page) {
	if c.Err() == nil {
		p.line("No problems.")
		return
	}
	p.line("Problems")
	for _, fault := range c.Faults {
		p.line("  %v", fault)
	}
	const maxGroups = 20
	abridged := false
	for _, in := range c.Inputs {
		slices.SortStableFunc(in.Problems, func(a, b *ProblemGroup) int { return b.Count - a.Count })
		for _, group := range in.Problems[:min(maxGroups, len(in.Problems))] {
			p.line("  %s: %s", plural(group.Count, "record"), group.First.Quoting())
			for _, place := range group.Places {
				p.line("      %s", place)
			}
			abridged = abridged || group.Count > len(group.Places)
		}
		if more := len(in.Problems) - maxGroups; more > 0 {
			p.line("  and %s of problem in %s", plural(more, "more kind"), in.Name)
			abridged = true
		}
	}
	if abridged {
		p.line("Add --list for every bad record, with its place.")
	}
}
