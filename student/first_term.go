package student

import "slices"

// rowsOfAnIntake is how many rows show that a term is more than strays. In a college that never has as
// many, one or two students may well be a whole intake.
const rowsOfAnIntake = 20

// FirstTerm finds the data's first term from the count of rows in each, or gives NoTerm. Rows before it
// are strays, which do not show that the students of the next term were new.
//
// The data's first term stays first when its students expire: beforeExpiry is that term, or NoTerm.
func FirstTerm(rows []int, beforeExpiry int) int {
	const farMore = 10
	if beforeExpiry != NoTerm {
		rows = slices.Clone(rows)
		rows[beforeExpiry] = max(slices.Max(rows), 1) // its own count is gone
	}
	first := NoTerm
	mostSoFar := 0
	for term, count := range rows {
		// It takes a leap, so that a college which grows steadily keeps its first term.
		leaps := count >= rowsOfAnIntake && count > farMore*mostSoFar
		if leaps || count > 0 && first == NoTerm {
			first = term
		}
		mostSoFar = max(mostSoFar, count)
	}
	return first
}
