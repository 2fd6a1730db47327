package output

import "strings"

// Series joins two or more items as a sentence would: "a, b and c".
func Series(items []string, conjunction string) string {
	last := len(items) - 1
	return strings.Join(items[:last], ", ") + " " + conjunction + " " + items[last]
}
