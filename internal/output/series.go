package output

import "strings"

// Series joins items as a sentence would: "a, b and c".
func Series(items []string, conjunction string) string {
	if len(items) == 1 {
		return items[0]
	}
	last := len(items) - 1
	return strings.Join(items[:last], ", ") + " " + conjunction + " " + items[last]
}
