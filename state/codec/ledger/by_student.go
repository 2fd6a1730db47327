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

// NewFactsByStudent returns an empty pile that interns texts in names.
func NewFactsByStudent(names *student.Names) *FactsByStudent {
	return &FactsByStudent{reader: reader{names: names}}
}

// Load replaces the pile's contents.
func (p *FactsByStudent) Load(blocks [][]byte) error {
	p.students.Reset()
	p.Students, p.owners, p.ends = nil, p.owners[:0], p.ends[:0]
	bodies, counts := make([][]byte, len(blocks)), make([]int, len(blocks))
	for i, block := range blocks {
		before := len(p.owners)
		body, err := p.readOwners(block)
		if err != nil {
			return err
		}
		bodies[i], counts[i] = body, len(p.owners)-before
	}

	total := len(p.owners)
	if cap(p.facts) < total { // with room for the next shard, which is of much the same size
		p.facts = make([]student.Fact, total+total/8)
	}
	p.facts = p.facts[:total]
	facts := p.facts
	for i, body := range bodies {
		p.reader.reset(body)
		for n := range counts[i] {
			p.reader.read(&facts[n])
		}
		if err := p.reader.Err(); err != nil {
			return err
		}
		facts = facts[counts[i]:]
	}
	p.sort()
	p.Students = p.students.Texts
	return nil
}

// readOwners notes whose each fact of a block is, and returns the facts.
func (p *FactsByStudent) readOwners(block []byte) ([]byte, error) {
	r := wire.NewReader(block)
	if err := checkFormat(&r); err != nil {
		return nil, err
	}
	ids, owners, body := wire.NewReader(r.Text()), wire.NewReader(r.Text()), r.Rest()
	for p.inBlock = p.inBlock[:0]; ids.More(); {
		number, added := p.students.Add(ids.Text())
		if p.inBlock = append(p.inBlock, int32(number)); added {
			p.ends = append(p.ends, 0)
		}
	}
	for owners.More() {
		owner := owners.Int()
		if owner >= len(p.inBlock) {
			return nil, wire.ErrCorrupt
		}
		p.owners = append(p.owners, p.inBlock[owner])
		p.ends[p.inBlock[owner]]++
	}
	return body, cmp.Or(r.Err(), ids.Err(), owners.Err())
}

// sort is a counting sort of the facts' positions, from the counts in ends.
func (p *FactsByStudent) sort() {
	start := int32(0)
	for i, count := range p.ends {
		p.ends[i], start = start, start+count // placing the facts moves each start to its end
	}
	p.order = slices.Grow(p.order[:0], len(p.owners))[:len(p.owners)]
	for at, owner := range p.owners {
		p.order[p.ends[owner]] = int32(at)
		p.ends[owner]++
	}
}

// Facts returns the facts of Students[i]. They are valid until the next call.
func (p *FactsByStudent) Facts(i int) []student.Fact {
	order := p.order[:p.ends[i]]
	if i > 0 {
		order = order[p.ends[i-1]:]
	}
	p.one = slices.Grow(p.one[:0], len(order))[:len(order)]
	for n, at := range order {
		p.one[n] = p.facts[at]
	}
	return p.one
}
