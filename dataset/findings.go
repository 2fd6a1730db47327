package dataset

import (
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"termrisk/config"
	"termrisk/source"
	"termrisk/student"
)

// findings gathers the faults of a folder that show only across its rows.
type findings struct {
	folder   *Folder
	bySource [][]*readFile
	// needsEveryStudent says that rows have to be set against each other even where no two have one time.
	needsEveryStudent bool

	mutex   sync.Mutex
	clashes map[*config.Source]*fileClash // the first of each
	flaws   map[*config.Source]*flaw      // likewise
}

// flaw is what is wrong with a row beside an earlier one, other than a clash.
type flaw struct {
	row origin
	err error
}

// fileClash is a clash whose rows can be read again.
type fileClash struct {
	clash
	rows [2]origin
}

func newFindings(f *Folder, files []*readFile) *findings {
	found := &findings{folder: f, clashes: map[*config.Source]*fileClash{}, flaws: map[*config.Source]*flaw{}}
	found.bySource = slices.Collect(runs(files, func(a, b *readFile) bool { return a.Source() == b.Source() }))
	for _, series := range found.bySource {
		if s := series[0].Source(); mayOverlap(s) && f.linkSeries(series) || s.Repeats().Combines() || hasParts(s) {
			found.needsEveryStudent = true
		}
		enrols := slices.ContainsFunc(series, func(file *readFile) bool { return file.notes.hasEnrolled })
		for _, file := range series {
			file.listsLeavers = !enrols
		}
	}
	return found
}

func (f *findings) addClash(id string, earlier, later *version, names *student.Names) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	first := f.clashes[later.file.Source()]
	if first == nil || later.precedes(first.rows[1]) {
		found := &fileClash{newClash(id, &earlier.Fact, &later.Fact, names), [2]origin{earlier.origin, later.origin}}
		if first != nil {
			found.count = first.count
		}
		first = found
		f.clashes[later.file.Source()] = found
	}
	first.count++
}

func (f *findings) addFlaw(r *flaw) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if first := f.flaws[r.row.file.Source()]; first == nil || r.row.precedes(first.row) {
		f.flaws[r.row.file.Source()] = r
	}
}

// faults gives the first of each sort in each source.
func (f *findings) faults() (faults []error) {
	cfg := f.folder.Config
	var all []*notes
	for _, series := range f.bySource {
		s := series[0].Source()
		switch {
		case s.Snapshot == config.FullSnapshots:
			faults = append(faults, checkOrder(series), checkWhole(series))
		case mayOverlap(s):
			faults = append(faults, checkUndeclared(series))
		}
		if c := f.clashes[s]; c != nil {
			faults = append(faults, f.explain(c))
		}
		if r := f.flaws[s]; r != nil {
			faults = append(faults, r.err)
		}
		together := newNotes(s.Feed, cfg.Rules, nil)
		for _, file := range series {
			if s.Snapshot == config.FullSnapshots {
				together.forgetReplaced(file.notes)
			}
			together.merge(file.notes)
		}
		all = append(all, together)
	}
	faults = append(faults, checkCredits(all, cfg.Rules))
	if !cfg.ExactIDs {
		faults = append(faults, checkCategories(all)...)
	}
	return slices.DeleteFunc(faults, func(err error) bool { return err == nil })
}

// explain reads a clash's rows again, for the columns that tell them apart.
func (f *findings) explain(c *fileClash) error {
	var cells [2]source.Cells
	for i, row := range c.rows {
		c.places[i] = row.String()
		cells[i] = row.file.Reread(row.line, f.folder.Now, func(fact *student.Fact, names *student.Names) bool {
			return describeThing(fact, names) == c.thing && describeValue(fact, names) == c.values[i]
		})
	}
	earlier, later := c.rows[0].file, c.rows[1].file
	if earlier.Source() == later.Source() || earlier.sharesRowsWith(later) { // otherwise all their columns may differ
		c.compare(cells[0], cells[1], f.folder.Config, earlier.Source(), later.Source())
	}
	whose := "the source of " + filepath.Base(later.Path)
	if s := later.Source(); s.File == "" {
		whose = fmt.Sprintf("the file a source, {feed: %s, file: %s}, with", s.Feed, filepath.Base(later.Path))
	}
	wasTried := later.repeats == c.kind.Repeats() && later.combinesWith(earlier)
	return fmt.Errorf("%s Give %s %s. To let the later row win in every file, set files: {repeats: last}", c, whose, c.waysOut(!wasTried))
}
