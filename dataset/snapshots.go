package dataset

import (
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"termrisk/config"
	"termrisk/student"
)

// mayOverlap reports whether a source's files may be exports of the same records at different times.
func mayOverlap(s *config.Source) bool {
	// A student table loses its former students, and what it said of them still holds.
	isDoubted := s.Snapshot == config.SnapshotUnsaid && s.Feed != student.Students
	return s.HasManyFiles() && (isDoubted || s.Snapshot == config.FullSnapshots)
}

// overlap is how a file stands to the earlier ones of its source.
type overlap struct {
	covered map[scope]bool // whole terms, whatever their sessions and meetings
	taken   int64          // when it was exported, as far as its name and its rows show

	sync.Mutex
	repeated map[scope]int // its facts about things that an earlier row had
	again    int           // the things that an earlier file had
	same     int           // those of them that it left as they were
	lost     int           // the things that it retracts, if it is a snapshot
}

// coverOf is the scope that a file with some fact covers.
func coverOf(calendar *student.Calendar, term student.Name, kind student.Kind) scope {
	return scope{term: student.TermName(calendar.TermOf(term)), kind: kind}
}

// linkSeries tells a source's files of each other, and reports whether any two cover the same records.
func (f *Folder) linkSeries(series []*readFile) (overlaps bool) {
	calendar := f.Config.Rules.Calendar
	seen := map[scope]bool{}
	for _, file := range series {
		file.series = series
		file.overlap.covered = map[scope]bool{}
		file.overlap.repeated = map[scope]int{}
		file.overlap.taken = file.notes.newest
		if day, ok := dayInName(file.Path, calendar.Zone); ok && day.Before(f.Now) {
			file.overlap.taken = max(file.overlap.taken, day.UnixNano())
		}
		for s := range file.notes.scopes {
			file.overlap.covered[coverOf(calendar, s.term, s.kind)] = true
			overlaps = overlaps || seen[s]
			seen[s] = true
		}
	}
	return overlaps || len(series) > 1 && series[0].Source().Snapshot == config.FullSnapshots
}

// compareFiles follows a thing through the files of each source that has several.
func (s *settler) compareFiles(thing []*version) {
	if len(thing) > 1 {
		thing = slices.DeleteFunc(slices.Clone(thing), func(v *version) bool { return v.dropped })
		slices.SortStableFunc(thing, func(a, b *version) int { return a.file.number - b.file.number })
	}
	var withdrawn []*version
	var standing *version
	added := len(s.added)
	for own := range runs(thing, func(a, b *version) bool { return a.file.Source() == b.file.Source() }) {
		last := own[len(own)-1]
		switch {
		case last.file.series == nil:
		case last.file.Source().Snapshot != config.FullSnapshots:
			s.countOverlap(own)
		case s.retractMissing(own):
			withdrawn = append(withdrawn, own...)
			continue
		}
		if last.Code != student.Retracted {
			standing = last
		}
	}
	if standing != nil && len(withdrawn) > 0 { // a snapshot takes back only its own word, so the other source's stands
		s.added = s.added[:added]
		for _, v := range withdrawn {
			v.dropped = v.Code == student.Retracted
			v.TakeValue(&standing.Fact)
		}
	}
}

// retractMissing retracts a thing in each snapshot that covers its term and no longer has it, and reports
// whether that is the last word. It takes the versions of one source, in the order of their files.
func (s *settler) retractMissing(own []*version) (isRetracted bool) {
	standing := *own[0]
	series := standing.file.series
	cover := coverOf(s.config.Rules.Calendar, standing.Term, standing.Kind)
	added, next := len(s.added), 0
	for _, file := range series[standing.file.number-series[0].number:] {
		earlier := own[:next]
		for ; next < len(own) && own[next].file == file; next++ {
			if isRetracted && !standing.Kind.HasTerm() { // it is back, and its old time would lose to the retraction
				own[next].Time = max(own[next].Time, standing.Time)
			}
		}
		switch {
		case next > len(earlier):
			if own[next-1].Time < standing.Time {
				s.rescind(own[next-1], earlier, s.added[added:])
			}
			file.overlap.tally(&file.overlap.again, len(earlier) > 0 && standing.Kind.Covers())
			standing, isRetracted = *own[next-1], false
		// A student table loses its leavers, and to blank their past rows would give the outcome away.
		case standing.Code != student.Retracted && file.overlap.covered[cover] && standing.Kind != student.KindDetail:
			standing = version{Fact: retraction(&standing.Fact, file.overlap.taken), origin: origin{file: file}}
			s.added = append(s.added, standing)
			file.overlap.tally(&file.overlap.lost, standing.Kind.Covers())
			s.changed, isRetracted = true, true
		}
	}
	return isRetracted
}

func (o *overlap) tally(counter *int, counts bool) {
	if counts {
		o.Lock()
		defer o.Unlock()
		*counter++
	}
}

// rescind undoes what earlier snapshots dated after a later one's last word. Their rows come to say the
// same as it, so that publishing them corrects a service that has stored them.
func (s *settler) rescind(last *version, earlier []*version, retractions []version) {
	for _, v := range earlier {
		if v.Time > last.Time {
			v.become(&last.Fact)
		}
	}
	for i := range retractions {
		retractions[i].dropped = retractions[i].dropped || retractions[i].Time > last.Time
	}
	s.changed = true
}

// retraction takes a version back at its own time, so that the same row counts again if it returns. But an invoice
// that has left the list was owed until then, so a fact with no term lasts until the snapshot was taken.
func retraction(f *student.Fact, taken int64) student.Fact {
	r := f.Thing()
	r.Code = student.Retracted
	r.Time, r.Undated = f.Time, f.Undated
	if !f.Kind.HasTerm() {
		r.Time = max(r.Time, taken)
	}
	return r
}

// countOverlap takes a thing's versions in one source, in the order of their files.
func (s *settler) countOverlap(own []*version) {
	for i, v := range own[1:] {
		before, o := own[i], &v.file.overlap
		o.Lock()
		o.repeated[scopeOf(&v.Fact, s.names)]++
		if v.file != before.file && v.Kind.Covers() {
			o.again++
			o.same += count(s.names.Agree(&v.Fact, &before.Fact))
		}
		o.Unlock()
	}
}

// checkUndeclared fails if a file has much of what the earlier ones have, as a full export would and
// a list of changes would not, and it matters which it is.
func checkUndeclared(series []*readFile) error {
	const advice = "If each file is a full export, give the source snapshot: true, and what a later one lacks is retracted; " +
		"if a file only adds to the others, give it snapshot: false"
	earlier := map[scope]int{} // things
	showsPayments := slices.ContainsFunc(series, func(file *readFile) bool { return file.notes.hasPaid })
	for i, file := range series {
		missing := -file.overlap.again
		for s, facts := range file.notes.scopes {
			if s.kind.Covers() {
				missing += earlier[s]
				earlier[s] += facts - file.overlap.repeated[s]
			}
		}
		// A list of open invoices may lose most of them from one export to the next.
		hasInvoices := file.notes.scopes[scope{kind: student.KindInvoice}] > 0
		same := file.overlap.same
		if hasInvoices && !showsPayments && missing > 0 {
			same = file.overlap.again
		}
		switch {
		case same == 0 || same < missing && !hasInvoices:
		case missing > 0:
			return fmt.Errorf("%s repeats %s of the files before it, such as %s, and lacks %d more of their rows in the terms that it covers. %s",
				file.Path, plural(same, "row"), filepath.Base(series[i-1].Path), missing, advice)
		case file.repeats == student.Sum:
			return fmt.Errorf("%s repeats %s of the files before it, such as %s, and repeats: sum would count them twice. %s",
				file.Path, plural(same, "row"), filepath.Base(series[i-1].Path), advice)
		}
	}
	return nil
}

// checkOrder fails if the names of two snapshots of one term do not say which is the later.
func checkOrder(series []*readFile) error {
	last := map[scope]*readFile{}
	for _, file := range series {
		var before *readFile
		for s := range file.overlap.covered {
			if other := last[s]; other != nil && !namesShowOrder(other.Path, file.Path) && (before == nil || other.number > before.number) {
				before = other
			}
			last[s] = file
		}
		if before != nil {
			return fmt.Errorf("%s and %s are snapshots of the same records, and their names do not say which is the later: "+
				"number them, or date them with all of the year first, as in roster-2025-02-10.csv", before.Path, filepath.Base(file.Path))
		}
	}
	return nil
}

// checkWhole fails if a snapshot would take back all that it covers, as one part of an export would the other's.
// Only open invoices can all be gone by the next export.
func checkWhole(series []*readFile) error {
	for i, file := range series {
		mayTurnOver := file.notes.scopes[scope{kind: student.KindInvoice}] > 0 && !partNumber.MatchString(filepath.Base(file.Path))
		if file.overlap.lost > 0 && file.overlap.again == 0 && !mayTurnOver {
			return fmt.Errorf("%s has none of the rows of the snapshots before it, such as %s, and would retract %s. If they are parts "+
				"of one export, join them or give each part a source of its own; if a file only adds to the others, set snapshot: false",
				file.Path, filepath.Base(series[i-1].Path), plural(file.overlap.lost, "row"))
		}
	}
	return nil
}
