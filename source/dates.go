package source

import (
	"bytes"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"termrisk/config"
	"termrisk/events"
	"termrisk/student"
)

// isRFC3339 tells the native form of a time by its shape. events.Reader checks the rest.
func isRFC3339(text []byte) bool {
	n := len(text)
	return n >= 20 && text[4] == '-' && text[10] == 'T' && text[16] == ':' &&
		(text[n-1] == 'Z' || text[n-3] == ':' && (text[n-6] == '+' || text[n-6] == '-'))
}

func notADate() *events.Problem {
	return &events.Problem{Cause: student.Unreadable, What: "is not a date or time, such as 2025-01-13 or 2025-01-13T09:30:00Z"}
}

// time reads a date with or without a time of day, in the college's zone unless it gives its own.
func (nz *normalizer) time(r *rule, text []byte) (time.Time, *events.Problem) {
	if whole, _, _ := bytes.Cut(text, []byte(".")); len(whole) >= 5 && len(bytes.TrimLeft(whole, "0123456789")) == 0 {
		return nz.counted(string(text), string(whole))
	}
	dateText, clockText := cutClock(text)
	date, known := nz.dates[string(dateText)]
	if !known {
		if nz.dates == nil || len(nz.dates) > 10_000 {
			nz.dates = map[string]writtenDate{}
		}
		date = readDate(string(dateText))
		nz.dates[string(dateText)] = date
	}
	if date.eitherOrder {
		switch order, shown := nz.locale.dateOrder(r.Field), date.order(); {
		case order == config.AnyOrder && shown == config.AnyOrder && date.day != date.month:
			return time.Time{}, &events.Problem{Cause: student.Unreadable, What: "could have the day or the month first: set files.dates to day_first or month_first"}
		case order != config.AnyOrder && shown != config.AnyOrder && order != shown:
			return time.Time{}, &events.Problem{Cause: student.Unreadable, What: "has its day and month in another order than files.dates, or an earlier row, gives"}
		case order == config.MonthFirst || shown == config.MonthFirst:
			date.day, date.month = date.month, date.day
		}
	}
	clock, zone, ok := nz.clock(clockText)
	t := time.Date(date.year, time.Month(date.month), date.day, clock.Hour(), clock.Minute(), clock.Second(), clock.Nanosecond(), time.UTC)
	if _, month, day := t.Date(); !ok || int(month) != date.month || day != date.day {
		return t, notADate()
	}
	return student.OnWallClock(t, zone), nil
}

// counted reads a time given as a number. Since 1973, each unit has had its own number of digits.
func (nz *normalizer) counted(text, whole string) (time.Time, *events.Problem) {
	const firstSerial, serialOf1970, day = 30_000, 25_569, 24 * 60 * 60
	zone := nz.calendar.Zone
	n, err := strconv.ParseInt(whole, 10, 64)
	x, fractionErr := strconv.ParseFloat(text, 64)
	if err != nil || fractionErr != nil {
		return time.Time{}, notADate()
	}
	var t time.Time
	switch len(whole) {
	case 5:
		if nz.locale.serialDates {
			x -= serialOf1970
			if n < firstSerial {
				return t, notADate()
			}
		}
		return student.OnWallClock(time.Unix(int64(math.Round(x*day)), 0).UTC(), zone), nil
	case 8:
		if t, err = time.Parse("20060102", text); err != nil {
			return t, notADate()
		}
		return student.OnWallClock(t, zone), nil
	case 9, 10:
		return time.UnixMicro(int64(math.Round(x * 1e6))).In(zone), nil
	case 12, 13:
		t = time.UnixMilli(n)
	case 15, 16:
		t = time.UnixMicro(n)
	case 18, 19:
		t = time.Unix(0, n)
	default:
		return t, notADate()
	}
	if nz.wallClock {
		return student.OnWallClock(t.UTC(), zone), nil
	}
	return t.In(zone), nil
}

// cutClock splits text before the hour.
func cutClock(text []byte) (date, clock []byte) {
	colon := bytes.IndexByte(text, ':')
	if colon < 0 {
		return text, nil
	}
	date = bytes.TrimRight(text[:colon], "0123456789")
	return bytes.TrimRight(date, " ,Tt"), text[len(date):]
}

var clockLayouts = func() (layouts []string) {
	for _, zone := range []string{"", "Z07:00", "Z0700", "Z07"} {
		for _, clock := range []string{"15:04:05", "15:04", "3:04:05PM", "3:04PM"} {
			layouts = append(layouts, clock+zone)
		}
	}
	return layouts
}()

var plainClock = strings.NewReplacer(" ", "", "\u202f", "", "UTC", "Z", "GMT", "Z")

func (nz *normalizer) clock(text []byte) (clock time.Time, zone *time.Location, ok bool) {
	if len(text) == 0 {
		return clock, nz.calendar.Zone, true
	}
	plain := string(text)
	if len(plain) > len(time.TimeOnly) || plain[len(plain)-1] > '9' {
		plain = plainClock.Replace(strings.ToUpper(plain))
	}
	for range clockLayouts {
		layout := clockLayouts[nz.layout]
		if clock, err := time.ParseInLocation(layout, plain, time.UTC); err == nil && strings.Contains(layout, "Z") {
			return clock, clock.Location(), true
		} else if err == nil {
			return clock, nz.calendar.Zone, true
		}
		nz.layout = (nz.layout + 1) % len(clockLayouts)
	}
	return clock, nil, false
}

// writtenDate is a date's numbers, all zero if it could not be read.
type writtenDate struct {
	year, month, day int
	eitherOrder      bool // day and month are as written, and may be the other way round
}

var datePattern = regexp.MustCompile(`^(\d{1,4}|[A-Za-z]{3,9})([-/. ]+)(\d{1,2}|[A-Za-z]{3,9})[-/., ]+(\d{1,4})$`)

func readDate(text string) (d writtenDate) {
	parts := datePattern.FindStringSubmatch(text)
	if parts == nil {
		return d
	}
	first := parts[1]
	mark := parts[2]
	second := parts[3]
	last := parts[4]
	year, month, day := last, second, first
	switch named := second[0] > '9'; {
	case first[0] > '9':
		month, day = first, second
	case len(first) == 4:
		year, day = first, last
	case !named && mark == "-" && len(last) < 4:
		return d // the year could be at either end
	case !named && mark[0] != '.': // only those who put the day first write dots
		d.eitherOrder = true
	}
	d.year, _ = strconv.Atoi(year)
	d.day, _ = strconv.Atoi(day)
	d.month, _ = strconv.Atoi(month)
	for m := time.January; m <= time.December; m++ {
		if strings.HasPrefix(strings.ToLower(m.String()), strings.ToLower(month)) {
			d.month = int(m)
		}
	}
	if len(year) == 2 {
		d.year = 1970 + (d.year+30)%100
	} else if len(year) != 4 {
		return writtenDate{}
	}
	return d
}

func (d writtenDate) order() config.DateOrder {
	switch {
	case d.eitherOrder && d.day > 12:
		return config.DayFirst
	case d.eitherOrder && d.month > 12:
		return config.MonthFirst
	}
	return config.AnyOrder
}

func orderShown(text []byte) config.DateOrder {
	date, _ := cutClock(text)
	return readDate(string(date)).order()
}

// DateReader reads dates that need no configuration, for drafting one.
type DateReader struct{ normalizer normalizer }

// NewDateReader returns a reader, which is not safe for concurrent use.
func NewDateReader() *DateReader {
	return &DateReader{normalizer{locale: &locale{serialDates: true}, calendar: &student.Calendar{Zone: time.UTC}}}
}

// Read reports whether text is written as one certain date. A bare number is not: it may be an id.
func (d *DateReader) Read(text []byte) (time.Time, bool) {
	if !bytes.ContainsAny(text, "-/. ") {
		return time.Time{}, false
	}
	t, problem := d.normalizer.time(&rule{}, text)
	return t, problem == nil && t.Year() >= student.FirstYear
}
