package config

import (
	"cmp"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"termrisk/student"
)

// Files settles what the values in a file may leave open.
type Files struct {
	Encoding encoding.Encoding // nil is UTF-8
	Dates    DateOrder
	Decimal  DecimalMark
	Repeats  student.Repeats // empty is student.Refuse
}

// DateOrder says how to read 03/04/2025.
type DateOrder uint8

// The date orders.
const (
	AnyOrder DateOrder = iota // as the column shows
	DayFirst
	MonthFirst
)

// DecimalMark says how to read 1,250.
type DecimalMark uint8

// The decimal marks.
const (
	AnyMark DecimalMark = iota // as the column shows
	DecimalPoint
	DecimalComma
)

type files struct {
	Encoding name `yaml:"encoding"`
	Dates    name `yaml:"dates"`
	Decimal  name `yaml:"decimal"`
	Repeats  name `yaml:"repeats"`
}

// over returns base with whatever f sets.
func (f *files) over(base Files) (Files, error) {
	dates, datesErr := choose(f.Dates, "dates", "auto", "day_first", "month_first")
	decimal, decimalErr := choose(f.Decimal, "decimal", "auto", "point", "comma")
	if f.Dates.value != "" {
		base.Dates = DateOrder(dates)
	}
	if f.Decimal.value != "" {
		base.Decimal = DecimalMark(decimal)
	}
	repeats, repeatsErr := choose(f.Repeats, "repeats", allRepeats...)
	if f.Repeats.value != "" {
		base.Repeats = allRepeats[repeats]
	}
	if f.Encoding.value != "" {
		var err error
		if base.Encoding, err = htmlindex.Get(f.Encoding.value); err != nil {
			return base, errorAt(f.Encoding.line, "encoding %q is unknown; use a name such as utf-8 or windows-1252", f.Encoding.value)
		}
	}
	return base, cmp.Or(datesErr, decimalErr, repeatsErr)
}
