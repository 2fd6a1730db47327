package journal

import "termrisk/student"

// Expiry is written before any student is expired. It names none.
type Expiry struct {
	// Before is the first term that still has all its students.
	Before string `json:"before"`
	// FirstTerm is the first term that ever had a row.
	FirstTerm string `json:"first_term"`
}

// Retained is how far retention has gone, in the calendar's terms.
type Retained struct {
	FirstWholeTerm int // the first that still has all its students
	FirstTerm      int // the first that ever had a row; student.NoTerm if this deployment has expired nobody
}

// Retained puts a view's Expiry together with what the configuration says was expired elsewhere.
func (j *Journal) Retained(v *View) (Retained, error) {
	configured, err := j.cfg.FirstWholeTerm()
	r := Retained{FirstWholeTerm: configured, FirstTerm: v.FirstTermBeforeExpiry()}
	if v.Expired != nil {
		r.FirstWholeTerm = max(configured, v.calendar.Find(v.Expired.Before))
	}
	return r, err
}

// FirstTermBeforeExpiry is the first term that ever had a row, or student.NoTerm if nobody has been expired.
func (v *View) FirstTermBeforeExpiry() int {
	if v.Expired == nil {
		return student.NoTerm
	}
	return v.calendar.Find(v.Expired.FirstTerm)
}

// CouldHideIndex reports whether a known term_index would seem unknown to whoever took the first term
// that is left for the data's first.
func (r Retained) CouldHideIndex(p *student.Period) bool {
	return r.FirstTerm != student.NoTerm && p.CountedFrom > r.FirstTerm
}
