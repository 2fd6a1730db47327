package events

import (
	"bytes"
	"time"
)

// timeParser reads RFC 3339 times. Records come day by day, so it remembers the last day and, for a
// whole second in UTC on that day, reads only the clock.
type timeParser struct {
	day      [len("2006-01-02T")]byte
	midnight int64 // Unix seconds
}

func (p *timeParser) parse(text []byte) (t time.Time, ok bool) {
	plain := len(text) == len("2006-01-02T15:04:05Z") && text[10] == 'T' && text[13] == ':' && text[16] == ':' && text[19] == 'Z'
	if plain && [len(p.day)]byte(text) == p.day {
		hour := twoDigits(text[11:])
		minute := twoDigits(text[14:])
		second := twoDigits(text[17:])
		if hour < 24 && minute < 60 && second < 60 {
			return time.Unix(p.midnight+hour*3600+minute*60+second, 0), true
		}
	}
	// RFC 3339 allows a lower-case t and z, which Go does not.
	ok = t.UnmarshalText(text) == nil || t.UnmarshalText(bytes.ToUpper(text)) == nil
	if ok && plain {
		p.day = [len(p.day)]byte(text)
		p.midnight = t.Truncate(24 * time.Hour).Unix()
	}
	return t, ok
}

// twoDigits gives 100 for anything else.
func twoDigits(text []byte) int64 {
	if tens, ones := text[0]-'0', text[1]-'0'; tens <= 9 && ones <= 9 {
		return int64(10*tens + ones)
	}
	return 100
}
