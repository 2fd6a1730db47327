package source

import (
	"sync"

	"termrisk/config"
	"termrisk/student"
)

// habits settles values that can be read in two ways: by the configuration or else, in a file, by
// the first value of the same column that can be read in only one. It is safe for concurrent use.
type habits struct {
	config.Files
	// pointMayGroup is set where 1.250 may be over a thousand. In JSON it is a number.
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
}

func (h *habits) dateOrder(field student.Field) config.DateOrder {
	if h.Dates != config.AnyOrder {
		return h.Dates
	}
	return h.orders.find(h, field, orderShown)
}

func (h *habits) decimalMark(field student.Field) config.DecimalMark {
	if h.Decimal != config.AnyMark {
		return h.Decimal
	}
	return h.marks.find(h, field, markShown)
}

// settled remembers what each column showed. The zero T is that it showed nothing.
type settled[T comparable] struct{ byField sync.Map }

func (s *settled[T]) find(h *habits, field student.Field, shown func([]byte) T) (none T) {
	if h.search == nil {
		return none
	}
	answer, ok := s.byField.Load(field)
	if !ok {
		answer, _ = s.byField.LoadOrStore(field, sync.OnceValue(func() (found T) {
			h.search(field, func(text []byte) bool { found = shown(text); return found != none })
			return found
		}))
	}
	return answer.(func() T)()
}
