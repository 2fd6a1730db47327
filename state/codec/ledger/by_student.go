package ledger

import (
	"cmp"
	"slices"

	"termrisk/internal/intern"
	"termrisk/internal/wire"
	"termrisk/student"
)

// FactsByStudent is the facts of some blocks, by student and otherwise in order of arrival. Load it again for
// the next blocks: it reuses its memory, so it is not safe for concurrent use.
type FactsByStudent struct {
	// Students are in order of first appearance.
	Students []string

	reader   reader
	students intern.Table
	inBlock  []int32 // a block's students, as positions in Students

	facts  []student.Fact // in order of arrival
	owners []int32        // of each fact
	order  []int32        // of the facts, by student
	ends   []int32        // of each student's, in order
	one    []student.Fact
}

// NewFactsByStudent returns an empty FactsByStudent that interns texts in names.
func NewFactsByStudent(names *student.Names) *FactsByStudent {
	return &FactsByStudent{reader: reader{names: names}}
}

// Load replaces the facts with those of some blocks.
func (f *FactsByStudent) Load(blocks [][]byte) error {
	f.students.Reset()
	f.Students = nil
	f.owners = f.owners[:0]
	f.ends = f.ends[:0]
	bodies := make([][]byte, len(blocks))
	counts := make([]int, len(blocks))
	for i, block := range blocks {
		before := len(f.owners)
		body, err := f.readOwners(block)
		if err != nil {
			return err
		}
		bodies[i] = body
		counts[i] = len(f.owners) - before
	}

	total := len(f.owners)
	if cap(f.facts) < total { // with room for the next shard, which is of much the same size
		f.facts = make([]student.Fact, total+total/8)
	}
	f.facts = f.facts[:total]
	facts := f.facts
	for i, body := range bodies {
		f.reader.reset(body)
		for n := range counts[i] {
			f.reader.read(&facts[n])
		}
		if err := f.reader.Err(); err != nil {
			return err
		}
		facts = facts[counts[i]:]
	}
	f.sort()
	f.Students = f.students.Texts
	return nil
}

// readOwners notes whose each fact of a block is, and returns the facts.
func (f *FactsByStudent) readOwners(block []byte) ([]byte, error) {
	r := wire.NewReader(block)
	if err := checkFormat(&r); err != nil {
		return nil, err
	}
	ids := wire.NewReader(r.Text())
	owners := wire.NewReader(r.Text())
	body := r.Rest()
	f.inBlock = f.inBlock[:0]
	for ids.More() {
		number, added := f.students.Add(ids.Text())
		f.inBlock = append(f.inBlock, int32(number))
		if added {
			f.ends = append(f.ends, 0)
		}
	}
	for owners.More() {
		owner := owners.Int()
		if owner >= len(f.inBlock) {
			return nil, wire.ErrCorrupt
		}
		f.owners = append(f.owners, f.inBlock[owner])
		f.ends[f.inBlock[owner]]++
	}
	return body, cmp.Or(r.Err(), ids.Err(), owners.Err())
}

// sort is a counting sort of the facts' positions, from the counts in ends.
func (f *FactsByStudent) sort() {
	start := int32(0)
	for i, count := range f.ends {
		f.ends[i] = start // placing the facts moves each start to its end
		start += count
	}
	f.order = slices.Grow(f.order[:0], len(f.owners))[:len(f.owners)]
	for at, owner := range f.owners {
		f.order[f.ends[owner]] = int32(at)
		f.ends[owner]++
	}
}

// Arrivals says where each of Facts(i) stands among all the facts of the blocks.
func (f *FactsByStudent) Arrivals(i int) []int32 {
	if i == 0 {
		return f.order[:f.ends[0]]
	}
	return f.order[f.ends[i-1]:f.ends[i]]
}

// Facts returns the facts of Students[i]. They are valid until the next call.
func (f *FactsByStudent) Facts(i int) []student.Fact {
	order := f.Arrivals(i)
	f.one = slices.Grow(f.one[:0], len(order))[:len(order)]
	for n, at := range order {
		f.one[n] = f.facts[at]
	}
	return f.one
}
