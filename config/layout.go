package config

import (
	"regexp"
	"strings"
)

// DateLayout is how a column writes its dates.
type DateLayout struct {
	Declared string // such as DD-MON-YY; empty if there is none
	Go       string // for time.Parse, of text in upper case
}

// layoutParts turns the date formats of Oracle and PostgreSQL into Go's, which takes a fraction after any seconds.
var layoutParts = strings.NewReplacer(
	"YYYY", "2006", "RRRR", "2006", "YY", "06", "RR", "06",
	"MONTH", "January", "MON", "Jan", "MM", "1", "DD", "2", "DAY", "Monday", "DY", "Mon",
	"HH24", "15", "HH12", "3", "HH", "3", "MI", "04", "SS.FF", "05", "SS", "05", "AM", "PM", "PM", "PM",
	"TZH:TZM", "Z07:00", "TZHTZM", "Z0700",
)

var layoutShape = regexp.MustCompile(`^(YYYY|RRRR|YY|RR|MONTH|MON|MM|DD|DAY|DY|HH24|HH12|HH|MI|SS\.FF|SS|AM|PM|TZH:?TZM|[-/.,: T])+$`)

// readLayout gives a layout, or says what is wrong with it.
func readLayout(declared string) (layout DateLayout, fault string) {
	upper := strings.ToUpper(declared)
	has := func(pattern string) int { return len(regexp.MustCompile(pattern).FindAllString(upper, -1)) }
	switch {
	case declared == "":
	case !layoutShape.MatchString(upper):
		fault = "has a layout with an unknown part; write it as in DD-MON-YY or MM/DD/YYYY HH24:MI:SS"
	case has(`YY+|RR+`) != 1 || has(`MM|MON`) != 1 || has(`DD`) != 1:
		fault = "needs one year, one month and one day in its layout; minutes are MI"
	case has(`HH`) > has(`HH24|[AP]M( |$)`):
		fault = "needs HH24 in its layout, or else AM"
	default:
		layout = DateLayout{Declared: declared, Go: layoutParts.Replace(upper)}
	}
	return layout, fault
}
