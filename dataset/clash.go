package dataset

import (
	"fmt"
	"slices"
	"strings"

	"termrisk/config"
	"termrisk/internal/output"
	"termrisk/source"
	"termrisk/student"
)

// findClashes reports the rows that give a thing different values at one time, where nothing says which counts.
func (s *settler) findClashes(thing []*version) {
	if len(thing) == 1 {
		return
	}
	for tie := range ties(thing) {
		if slices.ContainsFunc(tie, func(v *version) bool { return v.isChange }) { // a database's log is in order
			continue
		}
		for i, later := range tie[1:] {
			if earlier := tie[i]; later.standingAfter(tie[:i+1]).clashes(&earlier.Fact, &later.Fact, s.names) {
				s.found.addClash(s.id, earlier, later, s.names)
				return
			}
		}
	}
}

// standing is what the sources of two rows of one time say about the later.
type standing struct {
	wins         bool // it is meant to replace
	listsLeavers bool // it is from a list of graduates or of leavers, which is there to end what a roster began
}

// clashes is the rule for files and topics alike.
func (s standing) clashes(earlier, later *student.Fact, names *student.Names) bool {
	isTakenBack := earlier.Code == student.Retracted || later.Code == student.Retracted
	endsEnrolment := s.listsLeavers && earlier.Kind == student.KindStatus && earlier.Code == student.Enrolled
	return !s.wins && !isTakenBack && !endsEnrolment && !names.Agree(earlier, later)
}

// standingAfter sets a row against the last of those before it.
func (v *version) standingAfter(before []*version) standing {
	earlier := before[len(before)-1]
	switch {
	case v.file.repeats == student.Last:
		return standing{wins: true}
	case v.file.Source() == earlier.file.Source():
		return standing{wins: v.file != earlier.file && v.file.Source().Snapshot == config.FullSnapshots}
	case v.file.sharesRowsWith(earlier.file): // a second source may say more of a row that the first has read
		return standing{wins: slices.ContainsFunc(before, func(b *version) bool { return b.line == v.line && b.file.sharesRowsWith(v.file) })}
	}
	return standing{listsLeavers: v.file.listsLeavers}
}

// clash is two rows that give one fact different values, with nothing to say which is newer.
type clash struct {
	id, thing string
	kind      student.Kind
	undated   bool
	places    [2]string
	values    [2]string
	columns   []string // in which the rows differ
	unread    []string // those of them that no field comes from
	count     int      // of facts with such rows, this one included
}

func newClash(id string, earlier, later *student.Fact, names *student.Names) clash {
	return clash{
		id: id, thing: describeThing(later, names), kind: later.Kind, undated: later.Undated,
		values: [2]string{describeValue(earlier, names), describeValue(later, names)},
	}
}

// String says all but the ways out.
func (c *clash) String() string {
	const maxColumns = 8
	list := func(columns []string) string {
		return output.Printable(output.Series(columns[:min(maxColumns, len(columns))], "and"))
	}
	when := "at the same time"
	if c.undated {
		when = "with no time"
	}
	text := fmt.Sprintf("%s and %s give one fact different values %s: student %q has both %s and %s%s.",
		c.places[0], c.places[1], when, c.id, c.values[0], c.values[1], c.thing)
	if len(c.unread) > 0 {
		text += fmt.Sprintf(" What tells them apart, and is not read, is %s.", list(c.unread))
	} else if len(c.columns) > 0 {
		text += fmt.Sprintf(" They differ only in %s.", list(c.columns))
	}
	if c.count > 1 {
		text += fmt.Sprintf(" In all, %d facts have such rows.", c.count)
	}
	return text
}

func describeThing(f *student.Fact, names *student.Names) (text string) {
	if key := writeFields(f, names, true); key != "" {
		text = " for " + key
	}
	if f.Kind.HasTerm() {
		text += " in " + names.Text(f.Term)
	}
	return text
}

func describeValue(f *student.Fact, names *student.Names) string {
	return "(" + writeFields(f, names, false) + ")"
}

// writeFields lists the fields that identify a fact, or the others.
func writeFields(f *student.Fact, names *student.Names, identifying bool) string {
	specs, _ := f.Kind.Feed().Fields(nil)
	var pairs []string
	f.WriteFields(names, func(field, value string) {
		identifies := slices.ContainsFunc(specs, func(spec student.FieldSpec) bool { return spec.Name == field && spec.Identifies })
		if identifies == identifying && value != "" {
			pairs = append(pairs, field+" "+output.Printable(value))
		}
	})
	return strings.Join(pairs, ", ")
}

// compare finds the columns that tell the rows apart.
func (c *clash) compare(earlier, later source.Cells, cfg *config.Config, sources ...*config.Source) {
	c.columns = earlier.Differences(later)
	c.unread = slices.DeleteFunc(slices.Clone(c.columns), func(column string) bool {
		return slices.ContainsFunc(sources, func(s *config.Source) bool { return source.Reads(cfg, s, column) })
	})
}

var repeatsAdvice = map[student.Repeats]string{
	student.Sum:         "repeats: sum (they add up, if they share a time)",
	student.Best:        "repeats: best (the better counts)",
	student.AnyEnrolled: "repeats: any_enrolled (the enrolled row counts)",
	student.Last:        "repeats: last (the later wins)",
}

// waysOut lists the keys of a source that would settle the clash.
func (c *clash) waysOut(canCombine bool) string {
	key := "key: COLUMN"
	if len(c.unread) == 1 {
		key = "key: " + output.Printable(c.unread[0])
	}
	var ways []string
	mayHaveParts := len(c.unread) > 0 || len(c.columns) > 1 || c.kind == student.KindInvoice // which its due dates may tell apart
	if len(c.kind.Feed().KeyFields()) > 0 && mayHaveParts {
		ways = append(ways, key+" (each counts, told apart by that column)")
	}
	if way := c.kind.Repeats(); way == student.AnyEnrolled && canCombine && !c.undated {
		ways = append(ways, repeatsAdvice[way]+" with "+key+" (each part of an enrolment has its own times)")
	} else if way != "" && canCombine {
		ways = append(ways, repeatsAdvice[way])
	}
	if c.undated && len(c.unread) > 0 {
		ways = append(ways, "time under fields (if a column dates the rows)")
	}
	return output.Series(append(ways, repeatsAdvice[student.Last]), "or")
}
