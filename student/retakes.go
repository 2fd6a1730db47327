package student

import (
	"math"
	"path"
	"slices"
	"strings"
)

// course is a grade's course as retakes see it, however it is spelt.
type course struct {
	whole, part  Name // without and with what follows PartMark; 0 until worked out
	isRepeatable bool
}

func (n *Names) course(subject Name) course {
	if int(subject) >= len(n.courses) {
		n.courses = append(n.courses, make([]course, n.Len()-len(n.courses))...)
	}
	c := &n.courses[subject]
	if c.whole == 0 {
		whole, _, _ := strings.Cut(n.Text(subject), PartMark)
		c.whole = n.courseName(whole)
		c.part = n.courseName(n.Text(subject))
		c.isRepeatable = slices.ContainsFunc(n.rules.Scale.Repeatable, func(pattern string) bool { return matchesCourse(pattern, whole) })
	}
	return *c
}

func (n *Names) courseName(code string) Name {
	if n.rules.Scale.ExactCourses {
		return n.Intern([]byte(code))
	}
	return n.Intern(AppendBareCode(nil, code))
}

// matchesCourse reports whether a course fits a pattern in any letter case. Only * is special, for any text.
func matchesCourse(pattern, course string) bool {
	matches, _ := path.Match(plainPattern.Replace(strings.ToLower(pattern)), strings.ReplaceAll(strings.ToLower(course), "/", "\x00"))
	return matches
}

// plainPattern escapes all of path.Match's signs but *, and hides the slash at which that stops.
var plainPattern = strings.NewReplacer(`\`, `\\`, `?`, `\?`, `[`, `\[`, "/", "\x00")

type attempt struct {
	course
	term            Name // or session
	points, credits float64
}

// countedAttempts picks one attempt at each course before terms[at]. A mark without points, such as
// a W, replaces nothing.
func (h *History) countedAttempts(at int, known asOf) []attempt {
	counted := make([]attempt, 0, 64)
	for i := range at {
		for fact := range known.all(h.terms[i].of(KindGrade)) {
			if grade, err := h.names.Grade(fact.Text); err == nil && !math.IsNaN(grade.Points) {
				counted = h.rules.Scale.count(counted, attempt{h.names.course(fact.Subject), fact.Term, grade.Points, fact.Weight})
			}
		}
	}
	return counted
}

// count sets an attempt against what it retakes, if anything.
func (s *Scale) count(counted []attempt, this attempt) []attempt {
	if this.isRepeatable || !slices.ContainsFunc(counted, this.follows) {
		return append(counted, this)
	}
	part := this.retakenPart(counted)
	isRetaken := func(a attempt) bool { return this.follows(a) && (part == 0 || a.part == part) }
	isOfLikeSize := func(a attempt) bool {
		return isRetaken(a) && max(a.credits, this.credits) <= 2*min(a.credits, this.credits)
	}
	if part != 0 && part != this.part && !slices.ContainsFunc(counted, isOfLikeSize) { // a lab is no retake of its lecture
		return append(counted, this)
	}
	isBetter := func(a attempt) bool {
		return isRetaken(a) && a.points != this.points && (a.points > this.points) != s.LowIsBest()
	}
	if s.Retakes == BestAttempt && slices.ContainsFunc(counted, isBetter) {
		return counted
	}
	first := slices.IndexFunc(counted, isRetaken)
	counted[first] = this
	return counted[:first+1+len(slices.DeleteFunc(counted[first+1:], isRetaken))]
}

// follows reports whether another attempt is at the same course in an earlier term.
func (a attempt) follows(other attempt) bool { return other.whole == a.whole && other.term != a.term }

// retakenPart picks among the parts of the course that were taken before: the same part, or else the nearest in
// credits, as a lab in another section is. It gives 0 for all of them, if the attempt has their credits together.
func (a attempt) retakenPart(counted []attempt) (part Name) {
	total, nearest := 0.0, math.Inf(1)
	for _, earlier := range counted {
		if !a.follows(earlier) {
			continue
		}
		if earlier.part == a.part {
			return a.part
		}
		total += earlier.credits
		if gap := math.Abs(earlier.credits - a.credits); gap < nearest {
			part, nearest = earlier.part, gap
		}
	}
	if nearest > 0 && tidy(total) == tidy(a.credits) {
		return 0
	}
	return part
}
