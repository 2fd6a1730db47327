// Package wire has the primitives of termrisk's stored binary formats: whole numbers, texts and exact
// floats. The Append functions write them, and a [Reader] reads them back in the same order.
package wire

import (
	"encoding/binary"
	"errors"
	"math"
	"unsafe"
)

// ErrCorrupt is the error of a Reader that met bytes which no writer made.
var ErrCorrupt = errors.New("stored state is corrupt")

// AppendInt appends a non-negative number.
func AppendInt(out []byte, n int) []byte { return binary.AppendUvarint(out, uint64(n)) }

// AppendText appends a text and its length.
func AppendText[T string | []byte](out []byte, text T) []byte {
	return append(AppendInt(out, len(text)), text...)
}

// A number starts with a tag byte. Those above these are the whole numbers from 0 on.
const (
	tagNaN = iota
	tagHundredths
	tagFloat
	tagZero
)

// AppendNumber appends a float exactly. Most are credits, counts or missing, and take one byte.
func AppendNumber(out []byte, x float64) []byte {
	if small := byte(x); float64(small) == x && small <= math.MaxUint8-tagZero {
		return append(out, tagZero+small)
	}
	if hundredths := math.Round(x * 100); hundredths/100 == x && math.Abs(x) < 1e12 {
		return binary.AppendVarint(append(out, tagHundredths), int64(hundredths))
	}
	if math.IsNaN(x) {
		return append(out, tagNaN)
	}
	return binary.LittleEndian.AppendUint64(append(out, tagFloat), math.Float64bits(x))
}

// Reader consumes bytes. After the first fault every read gives zero, and Err says so.
type Reader struct {
	data   []byte
	at     int
	failed bool
}

// NewReader reads from data, which the texts that it returns point into.
func NewReader(data []byte) Reader { return Reader{data: data} }

// More reports whether bytes remain.
func (r *Reader) More() bool { return r.at < len(r.data) }

// Fail marks the data as corrupt.
func (r *Reader) Fail() {
	r.at = len(r.data)
	r.failed = true
}

// Err returns ErrCorrupt if any read failed.
func (r *Reader) Err() error {
	if r.failed {
		return ErrCorrupt
	}
	return nil
}

// Byte reads one byte.
func (r *Reader) Byte() byte {
	if r.at >= len(r.data) {
		r.failed = true
		return 0
	}
	r.at++
	return r.data[r.at-1]
}

// Bytes reads n bytes.
func (r *Reader) Bytes(n int) []byte {
	if n < 0 || n > len(r.data)-r.at {
		r.Fail()
		return nil
	}
	r.at += n
	return r.data[r.at-n : r.at : r.at]
}

// Rest reads all that remains.
func (r *Reader) Rest() []byte { return r.Bytes(len(r.data) - r.at) }

func (r *Reader) uvarint() uint64 {
	if r.at+1 < len(r.data) { // nearly all take one byte or two, and which is hard to predict
		first, second := uint64(r.data[r.at]), uint64(r.data[r.at+1])
		if more := first >> 7; first&second < 0x80 {
			r.at += 1 + int(more)
			return first&0x7f | second*more<<7
		}
	}
	x, n := binary.Uvarint(r.data[r.at:])
	if n <= 0 {
		r.Fail()
		return 0
	}
	r.at += n
	return x
}

// Int reads what AppendInt wrote.
func (r *Reader) Int() int { return int(r.uvarint() & math.MaxInt) }

// Signed reads what binary.AppendVarint wrote.
func (r *Reader) Signed() int64 {
	x := r.uvarint()
	return int64(x>>1) ^ -int64(x&1)
}

// Text reads what AppendText wrote.
func (r *Reader) Text() []byte { return r.Bytes(r.Int()) }

// String is Text without a copy, for data that never changes.
func (r *Reader) String() string {
	text := r.Text()
	return unsafe.String(unsafe.SliceData(text), len(text))
}

// Number reads what AppendNumber wrote.
func (r *Reader) Number() float64 {
	switch tag := r.Byte(); tag {
	case tagNaN:
		return math.NaN()
	case tagHundredths:
		return float64(r.Signed()) / 100
	case tagFloat:
		if bits := r.Bytes(8); bits != nil {
			return math.Float64frombits(binary.LittleEndian.Uint64(bits))
		}
		return 0
	default:
		return float64(tag - tagZero)
	}
}
