package dataset

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"termrisk/config"
	"termrisk/events"
	"termrisk/internal/tabular"
	"termrisk/source"
	"termrisk/state/codec/ledger"
	"termrisk/student"
)

// Checkup is how a folder, or a sample of a topic, reads.
type Checkup struct {
	Inputs []*Input
	Survey *Survey  // nil for a sample
	Faults []error  // of whole files, or of the whole college
	Doubts []string // may be right, and deserve a look

	rules *student.Rules
	list  ListProblem
}

// ListProblem is told of each bad record, in order.
type ListProblem func(place string, problem *events.Problem)

// Input is one file as one source reads it, or one topic.
type Input struct {
	Name, Kind            string
	Used, Unused          []string // columns
	Records, Skipped, Bad int
	Example               string // the first record, in the native format
	ByTerm                []int  // records
	Problems              []*ProblemGroup
	calendar              *student.Calendar
	filled                map[string]bool // the fields that have had a value
	mapped                []string        // those that should
	groups                map[events.Problem]*ProblemGroup
}

// ProblemGroup is the bad records of an input that one fix would mend.
type ProblemGroup struct {
	First  events.Problem
	Count  int
	Places []string // the first few
}

func (c *Checkup) addInput(name, kind string, sources ...*config.Source) *Input {
	in := &Input{Name: name, Kind: kind, ByTerm: make([]int, len(c.rules.Calendar.Terms)), groups: map[events.Problem]*ProblemGroup{}}
	in.calendar = c.rules.Calendar
	in.filled = map[string]bool{}
	for _, s := range sources {
		for _, rule := range s.Fields {
			if name := events.NewFields(s.Feed, c.rules.Attributes).Name(rule.Field); rule.Field != student.FieldDeleted && !slices.Contains(in.mapped, name) {
				in.mapped = append(in.mapped, name)
			}
		}
	}
	c.Inputs = append(c.Inputs, in)
	return in
}

func (in *Input) noteRecord(r *source.Reading) {
	in.Records++
	if in.Records == 1 {
		in.Example = string(r.Reader.AppendJSON(nil, r.Record))
	}
	if len(in.filled) < len(in.mapped) {
		for _, name := range in.mapped {
			if field := r.Reader.Fields.Find([]byte(name)); field != student.NoField && len(r.Record[field]) > 0 {
				in.filled[name] = true
			}
		}
	}
	if term := in.calendar.TermOf(r.Facts[0].Term); term != student.NoTerm {
		in.ByTerm[term]++
	}
}

func (c *Checkup) noteProblem(in *Input, place string, problem *events.Problem) {
	const maxGroups, maxPlaces = 200, 3
	in.Bad++
	if c.list != nil {
		c.list(place, problem)
	}
	// Each unknown code needs a fix of its own. Other faults mend together, whatever the value.
	key := *problem
	if isCode := key.Cause == student.UnknownValue || key.Cause == student.UndeclaredTerm; !isCode || in.groups[key] == nil && len(in.groups) >= maxGroups {
		key.Value = ""
	}
	group := in.groups[key]
	if group == nil {
		group = &ProblemGroup{First: *problem}
		in.groups[key] = group
		in.Problems = append(in.Problems, group)
	}
	group.Count++
	if group.Count <= maxPlaces {
		group.Places = append(group.Places, place)
	}
}

// Err sums up what is wrong, or is nil.
func (c *Checkup) Err() error {
	problems := len(c.Faults)
	for _, in := range c.Inputs {
		problems += in.Bad
	}
	if problems == 0 {
		return nil
	}
	return fmt.Errorf("found %s", plural(problems, "problem"))
}

// Checkup reads the whole folder, going on past whatever is wrong. List may be nil.
func (f *Folder) Checkup(ctx context.Context, list ListProblem) (*Checkup, error) {
	c := &Checkup{rules: f.Config.Rules, list: list}
	b := blocks{config: f.Config}
	unreadable := func(err error) error { c.Faults = append(c.Faults, err); return nil }
	if err := f.scan(ctx, true, unreadable, func(names *student.Names) sink { return c.newSink(b.newSink(names)) }); err != nil {
		return nil, err
	}
	var careers [ledger.Shards][]student.Career
	var err error
	if c.Survey, err = f.histories(ctx, &b, collectCareers(&careers)); err != nil {
		return nil, err
	}
	c.Faults = slices.Concat(c.Faults, c.Survey.acrossRows, c.Survey.Faults())
	c.Doubts = c.Survey.Doubts()
	table := student.NewTable(f.Config.Rules, slices.Concat(careers[:]...), f.Now)
	for _, err := range []error{table.CheckGraduates(), table.CheckDates(len(c.rules.Calendar.Terms))} {
		if err != nil {
			c.Doubts = append(c.Doubts, fmt.Sprintf("Fitting would stop: %v.", err))
		}
	}
	c.doubtMappings()
	return c, c.doubtUnread(f)
}

// newSink takes notes on the way to another sink.
func (c *Checkup) newSink(next sink) sink {
	var file *source.File
	var in *Input
	return sink{
		startChunk: func(chunk *chunk) {
			if chunk.file != file {
				file = chunk.file
				in = c.addInput(chunk.file.Path, describe(chunk.file), chunk.file.Source())
				in.Used, in.Unused = file.Columns()
			}
			next.startChunk(chunk)
		},
		record:   func(r *source.Reading, line int) error { in.noteRecord(r); return next.record(r, line) },
		skipped:  func() { in.Skipped++ },
		problem:  func(line int, problem *events.Problem) { c.noteProblem(in, file.Place(line), problem) },
		endChunk: next.endChunk,
	}
}

func describe(file *source.File) string {
	kind := fmt.Sprintf("%s, as %s", file.Source().Feed, file.Format)
	switch file.Format {
	case tabular.CSV:
		separators := map[byte]string{',': "commas", ';': "semicolons", '\t': "tabs", '|': "bars"}
		return fmt.Sprintf("%s with %s and its header on line %d", kind, separators[file.Separator], file.HeaderLine)
	case tabular.Workbook:
		return fmt.Sprintf("%s with its header in row %d of sheet %q%s", kind, file.HeaderLine, file.Sheets[0],
			sheetList(", and read on in", file.Sheets[1:])+sheetList("; left out:", file.OtherSheets))
	}
	return kind
}

func sheetList(lead string, sheets []string) string {
	if len(sheets) == 0 {
		return ""
	}
	return lead + ` "` + strings.Join(sheets, `", "`) + `"`
}

func (c *Checkup) doubtMappings() {
	for _, in := range c.Inputs {
		if in.Skipped > 0 && in.Records+in.Bad == 0 {
			c.Doubts = append(c.Doubts, fmt.Sprintf("Every record of %s is skipped: look at the paths and values under where and unless.", in.Name))
		}
		for _, name := range in.mapped {
			if in.Records > 0 && !in.filled[name] {
				c.Doubts = append(c.Doubts, fmt.Sprintf("No record of %s gives %s: look at its column or path.", in.Name, name))
			}
		}
	}
}

// doubtUnread names the tables in the folder that neither a source nor the configuration reads.
func (c *Checkup) doubtUnread(f *Folder) error {
	files, err := f.files()
	if err != nil {
		return err
	}
	names, err := ListFiles(f.Dir)
	for _, name := range names {
		stem, format := tabular.Identify(name)
		isRead := slices.Contains(f.Config.TableFiles, name) || slices.ContainsFunc(files, func(read file) bool { return read.path == filepath.Join(f.Dir, name) })
		if isOurs := stem == "truth" || format == tabular.JSON; format != "" && !isRead && !isOurs {
			c.Doubts = append(c.Doubts, fmt.Sprintf("%s is not read: %s, and no source names it.", name, whyUnread(name)))
		}
	}
	return err
}
