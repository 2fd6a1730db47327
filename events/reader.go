package events

import (
	"time"

	"termrisk/student"
)

// Arrival is how a record came.
type Arrival struct {
	// Time, in Unix nanoseconds, is the Kafka timestamp or, for a file, now.
	Time int64
	// InFile makes an undated record count as the newest.
	InFile bool
}

// Reader checks records of one feed and turns them into facts. It is not safe for concurrent use.
type Reader struct {
	Fields *Fields
	feed   *student.RecordReader
	times  timeParser
	likely student.LikelyDates

	categories []student.Field // the group, and attributes that take any text
}

// NewReader returns a reader that interns texts in names.
func NewReader(feed student.Feed, rules *student.Rules, names *student.Names) *Reader {
	r := &Reader{Fields: NewFields(feed, rules.Attributes), feed: student.NewRecordReader(feed, rules, names), likely: rules.Calendar.LikelyDates()}
	for _, field := range r.Fields.All {
		if spec := r.Fields.Spec(field); spec.Type == student.TypeText && !spec.Identifies {
			r.categories = append(r.categories, field)
		}
	}
	return r
}

// Facts returns what a record says about its student, or the first thing wrong with it. The facts
// are valid until the next call.
func (r *Reader) Facts(record student.Record, arrival Arrival) ([]student.Fact, *Problem) {
	r.dropNulls(record)
	timeText := record[student.FieldTime]
	unixNanos, timeFault := r.readTime(timeText, arrival)
	facts, fault := r.feed.Read(record, unixNanos, len(timeText) == 0)
	// A record with several faults is rejected for its id first, then its time, then the feed's own fields.
	if timeFault != nil && (fault == nil || fault.Field != student.FieldStudentID) {
		fault = timeFault
	}
	if fault != nil && IsFailedFormula(record[fault.Field]) {
		fault.What = FailedFormula
	}
	if fault != nil {
		return nil, r.Fields.problem(fault, record)
	}
	return facts, nil
}

func (r *Reader) readTime(text []byte, arrival Arrival) (unixNanos int64, fault *student.Fault) {
	if len(text) == 0 {
		if arrival.InFile {
			return student.Newest, nil
		}
		return arrival.Time, nil
	}
	t, ok := r.times.parse(text)
	if !ok && student.IsZeroDate(text) {
		return 0, badTime(student.OutOfRange, student.IsAPlaceholder)
	}
	if !ok {
		return 0, badTime(student.Unreadable, "is not an RFC 3339 time, such as 2025-01-13T09:30:00Z")
	}
	const day = 24 * 60 * 60
	switch seconds := t.Unix(); {
	case seconds > arrival.Time/int64(time.Second)+day && arrival.InFile:
		return 0, badTime(student.FutureTime, "is over a day in the future")
	case seconds > arrival.Time/int64(time.Second)+day:
		return 0, badTime(student.FutureTime, "is over a day after the record's Kafka timestamp")
	case seconds < firstSecond || seconds > lastSecond:
		return 0, badTime(student.OutOfRange, student.OutsideYears)
	case seconds < r.likely.From && !t.Equal(student.LongAgo):
		return 0, badTime(student.OutOfRange, student.IsAPlaceholder)
	}
	return t.UnixNano(), nil
}

func badTime(cause student.Cause, what string) *student.Fault {
	return &student.Fault{Cause: cause, Field: student.FieldTime, What: what}
}

var (
	firstSecond = time.Date(student.FirstYear, 1, 1, 0, 0, 0, 0, time.UTC).Unix()
	lastSecond  = time.Date(student.LastYear+1, 1, 1, 0, 0, 0, 0, time.UTC).Unix()
)
