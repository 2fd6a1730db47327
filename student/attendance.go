package student

import "slices"

// attendance returns attended over scheduled, NaN if nothing was scheduled, and whether the term has
// any attendance record. Totals stand in for their course's meetings or, with no course, for the term's.
func (h *History) attendance(t *termFacts, known moment) (rate float64, recorded bool) {
	var attended, scheduled float64
	totalled := make([]Name, 0, 16)
	for totals := range known.all(t.of[KindTotals]) {
		if totals.Subject == 0 {
			return totals.Value / totals.Weight, true
		}
		attended, scheduled = attended+totals.Value, scheduled+totals.Weight
		totalled, recorded = append(totalled, totals.Subject), true
	}
	for meeting := range known.all(t.of[KindMeeting]) {
		recorded = true
		if meeting.Code == Excused || slices.Contains(totalled, meeting.Subject) {
			continue
		}
		scheduled++
		if meeting.Code != Absent {
			attended++
		}
	}
	return attended / scheduled, recorded
}
