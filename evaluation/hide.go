package evaluation

import (
	"cmp"
	"slices"
)

// SmallestGroup is the fewest students that a figure about a group may rest on.
const SmallestGroup = 10

// HideSmall parts the levels of a field into those that may be shown and those that may not, each in
// the order given. Size counts the students that a level's figures rest on.
//
// A reader can take the shown levels from the total, and so learns the sum of the hidden ones. The next
// smallest levels are therefore hidden too, until that sum rests on SmallestGroup students or more.
func HideSmall[T any](levels []T, size func(T) int) (shown, hidden []T) {
	smallestFirst := make([]int, len(levels))
	for i := range levels {
		smallestFirst[i] = i
	}
	slices.SortStableFunc(smallestFirst, func(a, b int) int { return cmp.Compare(size(levels[a]), size(levels[b])) })

	isHidden := make([]bool, len(levels))
	pooled := 0
	for rank, i := range smallestFirst {
		poolIsSafe := rank == 0 || pooled >= SmallestGroup
		if poolIsSafe && size(levels[i]) >= SmallestGroup {
			break
		}
		isHidden[i] = true
		pooled += size(levels[i])
	}
	for i, level := range levels {
		if isHidden[i] {
			hidden = append(hidden, level)
		} else {
			shown = append(shown, level)
		}
	}
	return shown, hidden
}

// size is for HideSmall, where nothing is shown of the part's outcomes.
func (p Part[K]) size() int { return p.Students }

// outcomes is a size for HideSmall, where the part's departures are shown: its students who left or its
// students who stayed, whichever are fewer.
func (p Part[K]) outcomes() int {
	students := func(departed bool) (count int) {
		last := int32(-1)
		for _, i := range p.places {
			if p.departed[i] == departed && p.student[i] != last {
				count++
				last = p.student[i]
			}
		}
		return count
	}
	return min(students(true), students(false))
}
