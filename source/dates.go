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
	return &events.Problem{Cause: student.Unreadable, What: "is not a date or time, such as 2025-01-13 or 2025-01-13T09:30:00Z; a source can give the field a layout"}
}

// time reads a date with or without a time of day, in the college's zone unless it gives its own.
func (nz *normalizer) time(r *rule, text []byte) (time.Time, *events.Problem) {
	// A workbook's date cells come as ISO dates, however they are shown.
	if isDateCell := nz.locale.inWorkbook && len(text) >= len(time.DateOnly) && text[4] == '-' && text[7] == '-'; r.Layout.Go != "" && !isDateCell {
		return nz.declared(r.Layout, text)
	}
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
	if problem := nz.settleOrder(r.Field, &date); problem != nil {
		return time.Time{}, problem
	}
	clock, zone, ok := nz.clock(clockText)
	t := time.Date(date.year, time.Month(date.month), date.day, clock.Hour(), clock.Minute(), clock.Second(), clock.Nanosecond(), time.UTC)
	if _, month, day := t.Date(); !ok || int(month) != date.month || day != date.day {
		return t, notADate()
	}
	if date.hasShortYear {
		t = nz.restoreCentury(t)
	}
	return student.OnWallClock(t, zone), nil
}

// declared reads a date by its column's layout.
func (nz *normalizer) declared(layout config.DateLayout, text []byte) (time.Time, *events.Problem) {
	t, err := time.ParseInLocation(layout.Go, strings.ToUpper(string(text)), time.UTC)
	if err != nil {
		return t, unreadable("does not fit its layout, " + layout.Declared)
	}
	if !strings.Contains(layout.Go, "2006") {
		t = nz.restoreCentury(t)
	}
	if strings.Contains(layout.Go, "Z") {
		return t, nil
	}
	return student.OnWallClock(t, nz.calendar.Zone), nil
}

// restoreCentury knows the placeholders 1899-12-30, 1900-01-01, 1901-01-01 and 9999-12-31 when their
// years are cut to two digits, unless the calendar reaches back to the dates that they then look like.
func (nz *normalizer) restoreCentury(t time.Time) time.Time {
	year, month, day := t.Date()
	looksLikeOne := year == 1999 && month == time.December && day >= 30 || (year == 2000 || year == 2001) && t.YearDay() == 1
	if terms := nz.calendar.Terms; looksLikeOne && len(terms) > 0 && year < terms[0].Starts.Year()-1 {
		return t.AddDate(-100, 0, 0)
	}
	return t
}

// settleOrder puts a date's day and month in their places. A declared order holds for every date.
func (nz *normalizer) settleOrder(field student.Field, date *writtenDate) *events.Problem {
	order := nz.locale.Dates
	switch {
	case date.marks == certain:
		return nil
	case order != config.AnyOrder:
	case date.marks == dots: // mostly those who put the day first write them
		order = config.DayFirst
	case date.marks == dashesAndShortYear:
		return unreadable("is not a date that can be read one way only, as its year could be at either end: set files.dates, or the field's layout")
	default:
		order = nz.locale.orders.find(nz.locale, field, orderShown)
	}
	switch shown := date.order(); {
	case order == config.AnyOrder && shown == config.AnyOrder && date.day != date.month:
		return unreadable("could have the day or the month first: set files.dates to day_first or month_first")
	case order != config.AnyOrder && shown != config.AnyOrder && order != shown:
		return unreadable("has its day and month in another order than files.dates, or an earlier row, gives")
	case order == config.MonthFirst || shown == config.MonthFirst:
		date.day, date.month = date.month, date.day
	}
	return nil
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
	case 8, 14:
		if t, err = time.Parse("20060102150405"[:len(whole)], text); err != nil {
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

// cutClock splits text before the hour: the first digits that follow a date and come before a colon or,
// as Oracle and Db2 print times, a point.
func cutClock(text []byte) (date, clock []byte) {
	for mark := len("1/2/24 9"); mark < len(text); mark++ {
		if text[mark] != ':' && text[mark] != '.' {
			continue
		}
		date = bytes.TrimRight(text[:mark], "0123456789")
		if digits := mark - len(date); digits < 1 || digits > 2 {
			continue
		}
		switch before := date[len(date)-1]; {
		case before == ' ', before == '-', before == ':', before|0x20 == 't' && date[len(date)-2]-'0' <= 9:
			return bytes.TrimRight(date[:len(date)-1], " ,"), text[len(date):]
		}
	}
	return text, nil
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
		plain = strings.ToUpper(plain)
		if strings.Contains(plain, "/") { // Oracle names the zone
			plain = strings.TrimSuffix(plain, strings.ToUpper(nz.calendar.Zone.String()))
		}
		plain = plainClock.Replace(plain)
	}
	if point := strings.IndexByte(plain, '.'); point == 1 || point == 2 {
		plain = strings.Replace(plain, ".", ":", 2)
	} else if len(plain) > len("9:30:00:000") && strings.Count(plain[:9], ":") == 3 { // SQL Server's milliseconds
		colon := strings.LastIndexByte(plain[:9], ':')
		plain = plain[:colon] + "." + plain[colon+1:]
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
	hasShortYear     bool
	marks            dateMarks // unless certain, day and month are as written, and may be the other way round
}

// dateMarks is what stands between a date's numbers, where that bears on their order.
type dateMarks uint8

const (
	certain dateMarks = iota
	slashes
	dots
	dashesAndShortYear
)

var (
	datePattern = regexp.MustCompile(`^(\d{1,4}|[A-Za-z]{3,9})([-/. ]+)(\d{1,2}|[A-Za-z]{3,9})[-/., ]+(\d{1,4})$`)
	// A weekday, the th of 15th, and the zone that Debezium puts after a date add nothing.
	dateExtras = regexp.MustCompile(`(?i)^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[., ]+|(\d)(?:st|nd|rd|th|z)\b`)
	sasDate    = regexp.MustCompile(`^(\d{1,2})([A-Za-z]{3})(\d+)$`)
)

func readDate(text string) (d writtenDate) {
	text = dateExtras.ReplaceAllString(text, "$1")
	text = sasDate.ReplaceAllString(text, "$1 $2 $3")
	parts := datePattern.FindStringSubmatch(text)
	if parts == nil {
		return d
	}
	first := parts[1]
	mark := parts[2]
	second := parts[3]
	last := parts[4]
	year, month, day := last, second, first
	switch {
	case first[0] > '9':
		month, day = first, second
	case len(first) == 4:
		year, day = first, last
	case second[0] > '9':
	case mark == "-" && len(last) < 4:
		d.marks = dashesAndShortYear
	case mark[0] == '.':
		d.marks = dots
	default:
		d.marks = slashes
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
		d.hasShortYear = true
		d.year = 1970 + (d.year+30)%100
	} else if len(year) != 4 {
		return writtenDate{}
	}
	return d
}

func (d writtenDate) order() config.DateOrder {
	switch {
	case d.marks != certain && d.day > 12:
		return config.DayFirst
	case d.marks != certain && d.month > 12:
		return config.MonthFirst
	}
	return config.AnyOrder
}

func orderShown(text []byte) config.DateOrder {
	date, _ := cutClock(text)
	if written := readDate(string(date)); written.marks == slashes {
		return written.order()
	}
	return config.AnyOrder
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
	// Neither is a placeholder, by which a term would seem to start.
	return t, problem == nil && t.Year() > 1970 && t.Year() < 2070
}
