package ledger

import (
	"slices"

	"termrisk/internal/wire"
	"termrisk/student"
)

// Pile is the facts of some blocks, sorted by student and otherwise in order of arrival. Load it
// again for the next blocks: it reuses its memory, so it is not safe for concurrent use.
type Pile struct {
	// Students are in order of first appearance.
	Students []string

	reader  reader
	numbers map[string]int32
	records []record
	ends    []int // of each student's facts
	facts   []student.Fact
}

type record struct{ student, facts int32 }

// NewPile returns an empty pile that interns texts in names.
func NewPile(names *student.Names) *Pile {
	return &Pile{reader: reader{names: names}, numbers: map[string]int32{}}
}

// Load replaces the pile's contents. It is a counting sort: the students columns say where each fact goes.
func (p *Pile) Load(blocks [][]byte) error {
	clear(p.numbers)
	p.Students, p.records, p.ends = p.Students[:0], p.records[:0], p.ends[:0]
	bodies, counts := make([][]byte, len(blocks)), make([]int, len(blocks))
	for i, block := range blocks {
		before := len(p.records)
		body, err := p.count(block)
		if err != nil {
			return err
		}
		bodies[i], counts[i] = body, len(p.records)-before
	}

	total := 0
	for i, n := range p.ends {
		p.ends[i], total = total, total+n // starts for now; placing the facts moves each to its end
	}
	p.facts = slices.Grow(p.facts[:0], total)[:total]
	records := p.records
	for i, body := range bodies {
		p.reader.reset(body)
		for _, r := range records[:counts[i]] {
			for range r.facts {
				p.reader.read(&p.facts[p.ends[r.student]])
				p.ends[r.student]++
			}
		}
		if err := p.reader.Err(); err != nil {
			return err
		}
		records = records[counts[i]:]
	}
	return nil
}

// count reads a block's students column and returns the rest of the block.
func (p *Pile) count(block []byte) ([]byte, error) {
	r := wire.NewReader(block)
	if err := checkFormat(&r); err != nil {
		return nil, err
	}
	column, body := wire.NewReader(r.Text()), r.Rest()
	for room := len(body); column.More(); {
		id, facts := column.Text(), column.Int()
		if room -= facts; room < 0 {
			return nil, wire.ErrCorrupt
		}
		number, ok := p.numbers[string(id)]
		if !ok {
			number = int32(len(p.Students))
			p.Students, p.ends = append(p.Students, string(id)), append(p.ends, 0)
			p.numbers[p.Students[number]] = number
		}
		p.ends[number] += facts
		p.records = append(p.records, record{number, int32(facts)})
	}
	if err := column.Err(); err != nil {
		return nil, err
	}
	return body, r.Err()
}

// Facts returns the facts of Students[i].
func (p *Pile) Facts(i int) []student.Fact {
	if i == 0 {
		return p.facts[:p.ends[0]]
	}
	return p.facts[p.ends[i-1]:p.ends[i]]
}
