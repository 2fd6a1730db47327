package ledger

import (
	"fmt"

	"termrisk/internal/wire"
	"termrisk/student"
)

// format is the first byte of every block and ledger.
const format = 1

func checkFormat(r *wire.Reader) error {
	if found := r.Byte(); found != format {
		return fmt.Errorf("stored facts have format %d, and this release reads format %d", found, format)
	}
	return nil
}

// Codec reads and writes ledgers. It is not safe for concurrent use.
type Codec struct {
	writer writer
	reader reader
}

// NewCodec returns a codec for facts whose texts are in names.
func NewCodec(names *student.Names) *Codec {
	return &Codec{newWriter(names), reader{names: names}}
}

// Encode appends the ledger of one student's facts to out.
func (c *Codec) Encode(out []byte, facts []student.Fact) []byte {
	out = append(out, format)
	for i := range facts {
		out = c.writer.append(out, &facts[i])
	}
	c.writer.reset()
	return out
}

// Decode appends a ledger's facts to facts. An empty ledger has none.
func (c *Codec) Decode(facts []student.Fact, ledger []byte) ([]student.Fact, error) {
	if len(ledger) == 0 {
		return facts, nil
	}
	c.reader.reset(ledger)
	if err := checkFormat(&c.reader.Reader); err != nil {
		return facts, err
	}
	for c.reader.More() {
		facts = append(facts, student.Fact{})
		c.reader.read(&facts[len(facts)-1])
	}
	return facts, c.reader.Err()
}
