package starter

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestATermsNameGivesItsCalendarYear(t *testing.T) {
	for id, want := range map[string]string{
		"Fall 2024": "2024-FALL", "2024FA": "2024-FALL", "SP25": "2025-SPRING", "99/SU": "1999-SUMMER", "Spring Semester 2025": "2025-SPRING",
		"2023-24-FALL": "2023-FALL", "2023-24-SPRING": "2024-SPRING", "Winter 2023/2024": "2024-WINTER", "1999-00 Spring": "2000-SPRING",
		"marks_23-24_spring": "2024-SPRING", "2015SP-16W": "2015-SPRING", "202324 Spring": "2024-SPRING",
	} {
		assert.Equal(t, want, readTermName(id).String(), id)
	}
	for _, id := range []string{"202410", "2024 S1", "Fall", "2248", ""} {
		assert.False(t, isSeasonAndYear(id), id)
	}
}

func FuzzTermNamesAreOrderedAndSpeltConsistently(f *testing.F) {
	f.Add("2023-24 Spring", "FA23-8W2")
	f.Add("202410", "T9")
	f.Fuzz(func(t *testing.T, first, second string) {
		a, b := readTermName(first), readTermName(second)
		assert.Equal(t, a.compare(b), -b.compare(a))
		if a.hasSeasonAndYear() && a.year < 2100 {
			assert.True(t, readTermName(a.String()).isWithin(a))
		}
	})
}
