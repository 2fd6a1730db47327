package source

import (
	"sync"

	"termrisk/config"
	"termrisk/student"
)

// locale settles values that can be read in two ways: by the configuration or else, in a file, by
// the first value of the same column that can be read in only one. It is safe for concurrent use.
type locale struct {
	config.Files
	// pointMayGroup is set where 1.250 may be over a thousand in any field, and not only in an amount.
	pointMayGroup bool
	// inWorkbook is set where it may be either a number cell, which always has a point, or typed text.
	inWorkbook bool
	// usualMark is taken for 1.250 if nothing settles it.
	usualMark config.DecimalMark
	// serialDates is for tables, which count days from 1900, where messages count from 1970.
	serialDates bool
	// search gives a field's values to settles until that returns true. It is nil for a topic.
	search func(field student.Field, settles func(text []byte) bool)

	orders settled[config.DateOrder]
	marks  settled[config.DecimalMark]
	varies settled[bool] // the column has more than one text
}

func newLocale(files config.Files) *locale {
	return &locale{Files: files, pointMayGroup: files.Decimal == config.DecimalComma, usualMark: config.DecimalPoint}
}

func (l *locale) decimalMark(field student.Field) config.DecimalMark {
	if l.Decimal != config.AnyMark {
		return l.Decimal
	}
	return l.marks.find(l, field, markShown)
}

// settled remembers what each column showed. The zero T is that it showed nothing.
type settled[T comparable] struct{ byField sync.Map }

func (s *settled[T]) find(l *locale, field student.Field, shown func([]byte) T) (none T) {
	if l.search == nil {
		return none
	}
	answer, ok := s.byField.Load(field)
	if !ok {
		answer, _ = s.byField.LoadOrStore(field, sync.OnceValue(func() (found T) {
			l.search(field, func(text []byte) bool {
				found = shown(text)
				return found != none
			})
			return found
		}))
	}
	return answer.(func() T)()
}
