package starter

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"termrisk/config"
	"termrisk/dataset"
	"termrisk/student"
)

// try reads the folder as check would once the gaps are filled, and asks about whatever else is wrong.
func (d *draft) try(ctx context.Context, dir string) error {
	if !slices.ContainsFunc(d.sources, (*source).canBeTried) {
		return nil
	}
	trial := page{isTrial: true}
	d.write(&trial)
	cfg, err := config.Parse([]byte(trial.String()))
	var checkup *dataset.Checkup
	if err == nil {
		folder := dataset.Folder{Dir: dir, Config: cfg, Now: time.Now()}
		checkup, err = folder.Checkup(ctx, nil)
	}
	if err != nil {
		d.ask("this draft could not be tried on the files: %v.", err)
		return ctx.Err()
	}
	inFolder := strings.NewReplacer(filepath.Clean(dir)+string(filepath.Separator), "")
	for _, fault := range checkup.Faults {
		if text := inFolder.Replace(fault.Error()); !d.isOfAGap(text) {
			d.ask("%s.", withoutValues(text))
		}
	}
	for _, in := range checkup.Inputs {
		for _, group := range d.unforeseen(in.Problems) {
			d.ask("%s: %v (%d such in all).", inFolder.Replace(group.Places[0]), &group.First, group.Count)
		}
	}
	d.doubtCoverage(checkup.Survey)
	return nil
}

// isOfAGap reports whether a fault is of a file that was read by its name only because its source has a gap.
func (d *draft) isOfAGap(fault string) bool {
	sources := slices.DeleteFunc(slices.Clone(d.sources), func(s *source) bool { return !strings.HasPrefix(fault, s.table.file) })
	return len(sources) > 0 && !slices.ContainsFunc(sources, (*source).canBeTried)
}

var quoted = regexp.MustCompile(`(sheet )?"(\\.|[^"\\])+"`)

// withoutValues takes ids and grades out of a fault, as a configuration is passed around. Check shows them.
func withoutValues(fault string) string {
	fault, _, _ = strings.Cut(fault, `; it has "`) // a list of nothing but values
	return quoted.ReplaceAllStringFunc(fault, func(match string) string {
		if strings.HasPrefix(match, "sheet") {
			return match
		}
		return "…"
	})
}

// canBeTried reports whether the source has every field that it needs.
func (s *source) canBeTried() bool {
	return !slices.ContainsFunc(s.fields, func(f *field) bool { return f.isGap() && f.name != "credits" })
}

// unforeseen gives the first few problems that no gap in the draft explains.
func (d *draft) unforeseen(groups []*dataset.ProblemGroup) []*dataset.ProblemGroup {
	const few = 3
	groups = slices.DeleteFunc(groups, func(group *dataset.ProblemGroup) bool {
		isCode := group.First.Cause == student.UnknownValue && group.First.Field == "status"
		return isCode || group.First.Cause == student.UndeclaredTerm && d.lacksDates()
	})
	return groups[:min(len(groups), few)]
}

// doubtCoverage asks about a feed that meets no enrolled student, as when its id is the wrong column.
func (d *draft) doubtCoverage(survey *dataset.Survey) {
	if !slices.ContainsFunc(survey.Terms, func(t dataset.TermSurvey) bool { return t.Students > 0 }) {
		return
	}
	sources := d.of(student.Grades)
	isCovered := slices.ContainsFunc(survey.Terms, func(t dataset.TermSurvey) bool { return t.Covered[student.Grades] > 0 })
	if len(sources) > 0 && sources[0].canBeTried() && !isCovered {
		d.ask("no grade in %s belongs to a student who is enrolled in that term. Check the columns of student_id and term.", sources[0].table)
	}
}
