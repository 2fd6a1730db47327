package starter

import (
	"context"
	"slices"
)

const earnedAdvice = "Credits earned would leave failed courses out of the GPA"

// checkCredits leaves a gap where the credits attempted are in doubt, since a GPA without them is another number.
func (s *source) checkCredits(ctx context.Context) error {
	gap := &field{name: "credits", note: "TODO: name the column of credits attempted, or remove this line to count all courses alike. "}
	if s.field("credits") != nil {
		areEarned, err := s.creditsAreEarned(ctx)
		if areEarned {
			gap.note += s.column("credits").name + " is empty or 0 for every F. " + earnedAdvice
			s.remove("credits")
			s.add(gap)
		}
		return err
	}
	likely := s.table.filter(func(c *column) bool { return c.mentions(creditWords) && c.share(isNumber) >= 0.5 })
	if len(likely) == 0 {
		return nil
	}
	gap.note += "The table has " + some(likely)
	if slices.ContainsFunc(likely, func(c *column) bool { return c.mentions(earnedWords) }) {
		gap.note += ". " + earnedAdvice
	}
	s.add(gap)
	return nil
}

// creditsAreEarned reports whether some courses were failed, and none of them has credits.
func (s *source) creditsAreEarned(ctx context.Context) (bool, error) {
	grade, credits := s.column("grade"), s.column("credits")
	isZero := func(value string) bool {
		x, _ := readNumber(value)
		return x == 0
	}
	if grade.counts["F"] == nil || credits.blanks == 0 && !slices.ContainsFunc(credits.values, isZero) {
		return false, nil
	}
	areEarned := true
	err := s.table.scan(ctx, func(cells [][]byte) {
		if string(cells[grade.at]) == "F" && !isZero(string(cells[credits.at])) {
			areEarned = false
		}
	})
	return areEarned, err
}
