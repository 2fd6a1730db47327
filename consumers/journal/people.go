package journal

import (
	"fmt"
	"maps"
	"slices"

	"termrisk/events"
)

// Merges makes ids one student, for good.
type Merges struct {
	Pairs []Merge `json:"pairs"`
	// Always is for aliases that were in use before the journal knew of merges. Earlier erasures were of all their ids.
	Always bool `json:"always,omitempty"`
}

// Merge says that an id is another student's.
type Merge struct {
	Old string `json:"old"`
	New string `json:"new"`
}

// People is which ids are one student, and who is erased.
type People struct {
	Erasures
	// PeopleEntries counts the entries that shards must carry out on their stored facts: merges, and erasures from elsewhere.
	PeopleEntries int

	commands   int                 // erasures and liftings
	mergedInto map[string]string   // by old id, to the id that the student has now
	mergedBy   map[string]int      // by old id: which of the PeopleEntries, from 1
	oldIDs     map[string][]string // by the id that a student has now
}

func newPeople() People {
	return People{Erasures: newErasures(), mergedInto: map[string]string{}, mergedBy: map[string]int{}, oldIDs: map[string][]string{}}
}

// applyPeople takes entries and control records in order of time, since an erasure reaches the ids that
// its student has then, and those that they are given while it stands.
func (v *View) applyPeople(entries []*Entry, commands []*Command) {
	rest := entries
	for _, c := range commands {
		for len(rest) > 0 && rest[0].precedes(c) {
			v.applyPeopleEntry(rest[0])
			rest = rest[1:]
		}
		if c.Action == events.Erase {
			v.eraseAll(c.Student, c.Place)
			continue
		}
		for _, id := range v.IDsOf(c.Student) {
			v.lift(id, c.Time)
		}
	}
	for _, e := range rest {
		v.applyPeopleEntry(e)
	}
	// Clocks may put a merge and an erasure in another order than the shards meet them.
	for _, e := range entries {
		v.spreadErasures(e)
	}
	for _, c := range commands {
		if c.Action == events.Erase && v.IsErased(c.Student) {
			v.eraseAll(c.Student, c.Place)
		}
	}
	v.commands = len(commands)
}

func (e *Entry) precedes(c *Command) bool {
	return e.Merged != nil && e.Merged.Always || e.Time.UnixNano() <= c.Time
}

func (p *People) applyPeopleEntry(e *Entry) {
	p.PeopleEntries++
	p.eraseHashed(e.Erased)
	if e.Merged != nil {
		for _, pair := range e.Merged.Pairs {
			p.merge(p.Canonical(pair.Old), p.Canonical(pair.New))
		}
	}
	p.spreadErasures(e)
}

func (p *People) merge(old, into string) {
	if old == into {
		return
	}
	moved := append([]string{old}, p.oldIDs[old]...)
	for _, id := range moved {
		p.mergedInto[id] = into
	}
	p.mergedBy[old] = p.PeopleEntries
	p.oldIDs[into] = append(p.oldIDs[into], moved...)
	delete(p.oldIDs, old)
}

// spreadErasures erases all the ids of each student whom an entry merged, if any of them is erased.
func (p *People) spreadErasures(e *Entry) {
	if e.Merged == nil || !p.anyErased() {
		return
	}
	for _, pair := range e.Merged.Pairs {
		if slices.ContainsFunc(p.IDsOf(pair.Old), p.IsErased) {
			p.eraseAll(pair.Old, e.place)
		}
	}
}

func (p *People) eraseAll(anyID string, by Place) {
	for _, id := range p.IDsOf(anyID) {
		p.erase(id, by)
	}
}

// Canonical returns the id that a student has now, given any of theirs.
func (p *People) Canonical(id string) string {
	if into, isOld := p.mergedInto[id]; isOld {
		return into
	}
	return id
}

// MergedInto returns the id that an old id's student has now, or the empty text for any other id.
func (p *People) MergedInto(id []byte) string { return p.mergedInto[string(id)] }

// IDsOf lists all of a student's ids, the present one first.
func (p *People) IDsOf(id string) []string {
	id = p.Canonical(id)
	return append([]string{id}, p.oldIDs[id]...)
}

// IsMergedBy reports whether one of the first so many PeopleEntries made this an old id.
func (p *People) IsMergedBy(id string, entries int) bool {
	entry, isOld := p.mergedBy[id]
	return isOld && entry <= entries
}

// MergesSince lists the old ids that the PeopleEntries after the first so many have made, in order.
func (p *People) MergesSince(entries int) (merges []Merge) {
	for _, old := range slices.Sorted(maps.Keys(p.mergedBy)) {
		if p.mergedBy[old] > entries {
			merges = append(merges, Merge{Old: old, New: p.mergedInto[old]})
		}
	}
	return merges
}

// PeopleVersion grows with every merge, erasure and lifting.
func (p *People) PeopleVersion() int64 { return int64(p.PeopleEntries + p.commands) }

// Unmerged returns those of some merges that would change something, and counts those that cannot be made
// since their old id belongs to another student already. Following such a one would join two people.
func (p *People) Unmerged(wanted []Merge) (merges []Merge, conflicts int) {
	into := map[string]string{}
	for _, pair := range wanted {
		into[pair.Old] = p.Canonical(pair.New)
	}
	for _, pair := range wanted {
		switch present := p.Canonical(pair.Old); {
		case present == into[pair.Old]:
		case present == pair.Old:
			merges = append(merges, pair)
		case into[present] != into[pair.Old]:
			conflicts++
		}
	}
	return merges, conflicts
}

// EntriesForAliases returns the entry, if one is needed, that makes the configuration's aliases merges. Its error
// quotes no id, as the service logs it.
func (j *Journal) EntriesForAliases() ([]Entry, error) {
	var wanted []Merge
	for _, alias := range slices.Sorted(maps.Keys(j.cfg.Aliases)) {
		wanted = append(wanted, Merge{Old: alias, New: string(j.cfg.Aliases[alias])})
	}
	view := j.View()
	merges, conflicts := view.Unmerged(wanted)
	if conflicts > 0 {
		return nil, fmt.Errorf("aliases gives %d ids to other students than they were merged with, and a merge is for good: "+
			"put those entries back as they were, or take them out", conflicts)
	}
	if len(merges) == 0 {
		return nil, nil
	}
	// A journal without a record of its input is new, or the first release's.
	return []Entry{{Merged: &Merges{Pairs: merges, Always: len(view.Read) == 0}}}, nil
}
