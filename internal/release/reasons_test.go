package release

import (
	"regexp"
	"strings"
)

var (
	reasonsInJSON = regexp.MustCompile(`,\s*"reasons": ?\[[^\]]*\](,"domains":(\{[^}]*\}|null))?`)
	reasonsInCSV  = regexp.MustCompile(`(?m),logistic-[0-9a-f]{12},.*$`)
	lowGPA        = regexp.MustCompile(`(?:last term's GPA as|GPA was) ([01](?:\.[1-9])?)(?:,|\.0| )`)
)

// lessReasons leaves out of an answer what was changed on purpose: the choice, order, effects and words of reasons,
// and domains. A tie and a low GPA must still be named. What waited in the outbox must keep every byte.
func lessReasons(name, answer string) string {
	switch {
	case strings.HasSuffix(name, "outbox.json"):
		return answer
	case strings.HasSuffix(name, "flags.csv"):
		return reasonsInCSV.ReplaceAllStringFunc(answer, func(modelAndReasons string) string {
			model, reasons, _ := strings.Cut(modelAndReasons[1:], ",")
			return "," + model + "," + gist(reasons)
		})
	}
	return reasonsInJSON.ReplaceAllStringFunc(answer, gist)
}

func gist(reasons string) (kept string) {
	if found := lowGPA.FindStringSubmatch(reasons); found != nil {
		kept += " with a GPA of " + found[1]
	}
	if strings.Contains(reasons, "ties with others") {
		kept += " with a tie"
	}
	return kept
}
