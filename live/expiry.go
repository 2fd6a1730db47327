package live

import (
	"fmt"

	"termrisk/config"
	"termrisk/consumers/journal"
	"termrisk/student"
)

// expiry is how far retention has gone.
type expiry struct {
	before    int // the first term that still has all its students
	firstTerm int // the first that ever had a row; student.NoTerm if this deployment has expired nobody
}

// WholeFrom is the first term that has all its students, as far as the configuration says.
func WholeFrom(cfg *config.Config) (int, error) {
	id := cfg.Retention.ExpiredBefore
	term := cfg.Rules.Calendar.Find(id)
	if id != "" && term == student.NoTerm {
		return 0, fmt.Errorf("retention.expired_before: term %q is not declared under terms", id)
	}
	return max(term, 0), nil
}

func (r *Reader) expiry(view *journal.View) (e expiry, err error) {
	e.firstTerm = student.NoTerm
	if e.before, err = WholeFrom(r.Config); view.Expired != nil {
		calendar := r.rules.Calendar
		e.before, e.firstTerm = max(e.before, calendar.Find(view.Expired.Before)), calendar.Find(view.Expired.FirstTerm)
	}
	return e, err
}

// couldHideIndex reports whether a known term_index would seem unknown to whoever took the first term
// that is left for the data's first.
func (e expiry) couldHideIndex(p *student.Period) bool {
	return e.firstTerm != student.NoTerm && p.CountedFrom > e.firstTerm
}
