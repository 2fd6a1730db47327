package dataset

import (
	"sort"

	"termrisk/source"
	"termrisk/student"
)

// readFile is a file as one source has read it.
type readFile struct {
	*source.File
	number  int // in the order of reading
	repeats student.Repeats
	notes   *notes
	series  []*readFile // all its source's files, if they have to be set against each other
	overlap overlap
	// listsLeavers says that no row of its source enrols anyone.
	listsLeavers bool
}

// sharesRowsWith reports whether two sources read one table.
func (f *readFile) sharesRowsWith(other *readFile) bool {
	return f.Path == other.Path && f.Source().Sheet == other.Source().Sheet
}

// origin is the row that a fact came from.
type origin struct {
	file *readFile
	line int
	mark
}

// mark is what only some sources say of a row.
type mark struct {
	part     uint64 // the hash of its source.Reading's Part
	isChange bool
}

func (o origin) String() string { return o.file.Place(o.line) }

func (o origin) precedes(other origin) bool {
	return o.file.number < other.file.number || o.file == other.file && o.line < other.line
}

// origins finds the rows of a shard's facts.
type origins struct {
	blocks []block
	ends   []int // how many facts there are up to the end of each block
}

func newOrigins(blocks []block) origins {
	o := origins{blocks: blocks}
	total := 0
	for _, b := range blocks {
		total += len(b.lines)
		o.ends = append(o.ends, total)
	}
	return o
}

// of takes a fact's position among all those of the blocks.
func (o *origins) of(arrival int32) origin {
	i := sort.SearchInts(o.ends, int(arrival)+1)
	b := &o.blocks[i]
	at := int(arrival) - (o.ends[i] - len(b.lines))
	found := origin{file: b.file, line: int(b.lines[at])}
	if b.marks != nil {
		found.mark = b.marks[at]
	}
	return found
}
