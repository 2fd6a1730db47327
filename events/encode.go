package events

import (
	"encoding/json"
	"math"
	"strconv"
)

// object writes a JSON object field by field. A boundary encodes a score for every student, and
// encoding/json would take most of its time.
type object []byte

func openObject(out []byte) object { return append(out, '{') }

func (o object) close() []byte { return append(o, '}') }

// key takes names that need no escaping: ours, and attributes, which the configuration restricts.
func (o object) key(name string) object {
	if o[len(o)-1] != '{' {
		o = append(o, ',')
	}
	return append(append(append(o, '"'), name...), '"', ':')
}

func (o object) null(name string) object { return append(o.key(name), "null"...) }

// text writes null for the empty text.
func (o object) text(name, value string) object {
	if value == "" {
		return o.null(name)
	}
	for i := range len(value) {
		if c := value[i]; c < ' ' || c == '"' || c == '\\' {
			quoted, _ := json.Marshal(value) // a string cannot fail
			return append(o.key(name), quoted...)
		}
	}
	return append(append(append(o.key(name), '"'), value...), '"')
}

// number writes null for NaN.
func (o object) number(name string, x float64) object {
	switch {
	case math.IsNaN(x):
		return o.null(name)
	case x == float64(int32(x)):
		return o.integer(name, int64(x))
	}
	return strconv.AppendFloat(o.key(name), x, 'g', -1, 64)
}

func (o object) integer(name string, n int64) object { return strconv.AppendInt(o.key(name), n, 10) }

func (o object) boolean(name string, value bool) object {
	return strconv.AppendBool(o.key(name), value)
}
