package student

import (
	"slices"
	"strings"
)

// Feed is one kind of input, such as grades. Its number is its bit in a stored row, so it never changes.
type Feed uint8

// feeds is the list of feeds. To add one, declare it in a file of its own, as feed_grades.go does, and
// give it a line here. Its topic, file, export and place in every command follow from that. Its kinds of
// fact are numbered from 11, and its covariates from CovariateCount.
var feeds = [...]*feedSpec{
	Enrolment:  &enrolmentFeed,
	Grades:     &gradesFeed,
	Attendance: &attendanceFeed,
	Fees:       &feesFeed,
	Students:   &studentsFeed,
}

// CovariateCount is how many covariates the feeds declare between them. It sizes every Row, so it must
// be a constant: a new covariate takes this number, and does not compile until this is raised.
const CovariateCount Covariate = 16

// FeedCount is how many feeds there are.
const FeedCount = Feed(len(feeds))

// feedSpec is all that there is to say about a feed. Its functions cannot use the list of feeds, or
// what is derived from it, as the compiler refuses the cycle.
type feedSpec struct {
	// name is the end of the feed's topic, its key under kafka.topics, and the name of its file.
	name string
	// otherNames are other spellings that its file may have.
	otherNames []string
	// isOptional spares a college that does not use the feed: it needs no topic for it, and no output mentions it.
	isOptional bool

	// fields are its own, each at its Field. They follow those that every record has.
	fields []FieldSpec
	// hasNoTerm leaves the term out of its fields.
	hasNoTerm bool
	// hasAttributes adds the attributes that the configuration declares to its fields.
	hasAttributes bool
	// needs lists the fields, besides the student's id, without which a file or a source that has
	// some fields could give no fact.
	needs func(has func(Field) bool) []Field
	// read turns a record into facts.
	read func(r *RecordReader)

	// kinds are its kinds of fact, each at its Kind.
	kinds [maxKinds]*kindSpec
	// canMove reports whether one of its facts could change the student's score in a term.
	canMove func(f Fact, term int) bool

	// covariates are those computed from it, each at its Covariate.
	covariates [CovariateCount]*covariateSpec
	// compute fills them in, and reports whether the feed says anything about the row. Those that it
	// leaves alone are missing. It is nil for a feed without covariates, as visibility may be.
	compute func(h *History, row rowSpec, c *covariateValues) bool
	// visibility counts the facts that compute would use for a period, and those that their dates hide.
	visibility func(h *History, period int) FeedVisibility

	// fileWords are what the names of other systems' exports have in them, separated by spaces.
	fileWords string
	// fitsColumns reports whether an export with some columns is of this feed, whatever its name.
	fitsColumns func(has func(FieldSpec) bool) bool
}

// kindSpec declares a kind of fact.
type kindSpec struct {
	// write gives back the fields that would make a fact again.
	write func(w fieldWriter, f Fact)
	// day is set for facts that belong to no term. It gives the DayNumber that one is about.
	day func(f Fact) float64
	// covers says that such a fact counts as the feed having something on the student.
	covers bool
	// showsPresence says that a student with such a fact was there in its term.
	showsPresence bool
	// earlyVersions, if set, finds up to two versions to keep besides the newest ones. -1 is none.
	earlyVersions func(versions []Fact) (int, int)
	// repeats, if set, is the way in which rows that give one such fact can be combined, and combine does it.
	repeats Repeats
	combine func(names *Names, parts []Fact) Fact
}

func (f Feed) String() string { return feeds[f].name }

// FeedsBesideEnrolment lists the feeds that describe the students whom enrolment names.
func FeedsBesideEnrolment() []Feed {
	var others []Feed
	for feed := range FeedCount {
		if feed != Enrolment {
			others = append(others, feed)
		}
	}
	return others
}

// FeedsWithCovariates lists those of FeedsBesideEnrolment that a model expects to cover last term.
func FeedsWithCovariates() []Feed {
	return slices.DeleteFunc(FeedsBesideEnrolment(), func(f Feed) bool { return feeds[f].compute == nil })
}

// IsOptional reports whether the feed's topic is needed, and the feed shown, only where it is used.
func (f Feed) IsOptional() bool { return feeds[f].isOptional }

// FeedsInSendingOrder puts enrolment last, so that no student is scored before their other facts are in.
func FeedsInSendingOrder() []Feed { return append(FeedsBesideEnrolment(), Enrolment) }

// FileNames lists what the feed's file may be called, without its extension.
func (f Feed) FileNames() []string { return append([]string{feeds[f].name}, feeds[f].otherNames...) }

// FileWords lists what the names of other systems' exports of the feed have in them.
func (f Feed) FileWords() []string { return strings.Fields(feeds[f].fileWords) }

// FitsColumns reports whether an export that has columns for some fields looks like this feed.
func (f Feed) FitsColumns(has func(FieldSpec) bool) bool { return feeds[f].fitsColumns(has) }
