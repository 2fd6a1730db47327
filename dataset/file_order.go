package dataset

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

var (
	digits = regexp.MustCompile(`\d+`)
	// dayOrMonthFirst finds dates such as 10-02-2025, 10-02-25, 10022025, 100225, 2-2025 and 10feb2025.
	dayOrMonthFirst = regexp.MustCompile(`(^|\D)(\d\d?[-_. ](19|20)\d\d|\d\d?[-_.]\d\d?[-_.]\d\d|(0[1-9]|[12]\d|3[01])(0[1-9]|[12]\d|3[01])20\d\d|` +
		`((0[1-9]|[12]\d|3[01])(0[1-9]|1[0-2])|(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01]))\d\d|` +
		`\d\d?[-_. ]?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-_. ]?\d+)($|\D)`)
	yearFirst  = regexp.MustCompile(`(19|20)\d\d[-_. ]?(0[1-9]|1[0-2])`)
	wholeDate  = regexp.MustCompile(`(?:^|\D)((?:19|20)\d\d)(?:(\d\d)(\d\d)|[-_. ](\d\d)[-_. ](\d\d))`)
	partNumber = regexp.MustCompile(`(?i)(part|page|chunk)[-_. ]?\d`)
)

// sortName is a file's name in lower case, with its numbers padded so that 9 comes before 10.
func sortName(path string) string {
	const width = 24
	return digits.ReplaceAllStringFunc(strings.ToLower(filepath.Base(path)), func(number string) string {
		return strings.Repeat("0", max(0, width-len(number))) + number
	})
}

// compareNames orders the files of a source. One without a number comes before its numbered copies.
func compareNames(a, b string) int {
	stem := func(path string) string {
		return strings.TrimSuffix(sortName(path), strings.ToLower(filepath.Ext(path)))
	}
	return cmp.Or(strings.Compare(stem(a), stem(b)), strings.Compare(a, b))
}

// namesShowOrder reports whether two names first differ in a number, and that is no day or month before its year.
func namesShowOrder(a, b string) bool {
	if hasYearLast(a) || hasYearLast(b) {
		return false
	}
	a, b = sortName(a), sortName(b)
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return digits.MatchString(a[i:i+1]) && digits.MatchString(b[i:i+1])
		}
	}
	return false
}

func hasYearLast(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	wrong, right := dayOrMonthFirst.FindStringIndex(name), yearFirst.FindStringIndex(name)
	return wrong != nil && (right == nil || wrong[0]+1 < right[0])
}

// dayInName finds the start of a day that a file's name gives with its year first.
func dayInName(path string, zone *time.Location) (time.Time, bool) {
	found := wholeDate.FindStringSubmatch(filepath.Base(path))
	if found == nil {
		return time.Time{}, false
	}
	day, err := time.ParseInLocation("20060102", strings.Join(found[1:], ""), zone)
	return day, err == nil
}
