package student

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// These tests go through the list of feeds, so a new feed is tested as soon as it is listed.

func TestEveryNumberAndNameIsDeclaredOnce(t *testing.T) {
	kindOwners := map[Kind]string{KindErasure: "erasure"}
	covariateOwners := map[Covariate]string{}
	var fileNames, covariateNames []string
	for feed, spec := range feeds {
		require.NotNil(t, spec, "no feed has the number %d", feed)
		fileNames = append(fileNames, Feed(feed).FileNames()...)
		for kind, declared := range spec.kinds {
			if declared != nil {
				assert.Empty(t, kindOwners[Kind(kind)], "%s takes kind %d", spec.name, kind)
				kindOwners[Kind(kind)] = spec.name
			}
		}
		for c, declared := range spec.covariates {
			if declared != nil {
				assert.Empty(t, covariateOwners[Covariate(c)], "%s takes covariate %d", spec.name, c)
				covariateOwners[Covariate(c)] = spec.name
				covariateNames = append(covariateNames, declared.name)
			}
		}
	}
	assert.Len(t, covariateOwners, int(CovariateCount))
	assertDistinct(t, fileNames)
	assertDistinct(t, covariateNames)
}

func assertDistinct(t *testing.T, names []string) {
	t.Helper()
	assert.ElementsMatch(t, slices.Compact(slices.Sorted(slices.Values(names))), names)
}

func TestStoredNumbersStay(t *testing.T) {
	assert.Equal(t, []Feed{0, 1, 2, 3}, []Feed{Enrolment, Grades, Attendance, Fees})
	assert.Equal(t, []Kind{0, 1, 2, 3, 4, 5, 6, 7, 8, 9},
		[]Kind{KindStatus, KindIndex, KindGroup, KindAttribute, KindGrade, KindTotals, KindMeeting, KindArrears, KindInvoice, KindErasure})
	assert.Equal(t, []Code{1, 2, 3, 4, 5, 6, 7}, []Code{Enrolled, OnLeave, Withdrawn, TransferredOut, Graduate, Dead, Retracted})
	assert.Equal(t, []Code{1, 2, 3, 4}, []Code{Present, Late, Absent, Excused})
}

func forEachFeed(t *testing.T, test func(t *testing.T, feed Feed, spec *feedSpec)) {
	t.Helper()
	for feed := range FeedCount {
		t.Run(feed.String(), func(t *testing.T) { test(t, feed, feeds[feed]) })
	}
}

func TestNoDeclarationLeavesAnythingOut(t *testing.T) {
	forEachFeed(t, func(t *testing.T, feed Feed, spec *feedSpec) {
		assert.Regexp(t, `^[a-z_]+$`, spec.name, "it must suit a topic, a file and a variable")
		assert.NotNil(t, spec.needs, "needs")
		assert.NotNil(t, spec.read, "read")
		assert.NotNil(t, spec.canMove, "canMove")
		assert.NotNil(t, spec.fitsColumns, "fitsColumns")
		assert.NotEmpty(t, spec.fileWords, "fileWords")

		var names []string
		fields, _ := feed.Fields(nil)
		for _, field := range fields {
			names = append(names, field.Name)
			assert.NotEmpty(t, field.Name)
			assert.Contains(t, field.Columns, field.Name, "init must know a field by its own name")
			assert.Equal(t, field.Type == TypeWord, len(field.Words) > 0, field.Name)
			assert.LessOrEqual(t, len(field.Words), int(Retracted), "%s has more words than there are codes", field.Name)
			for word := range field.Codes {
				assert.Contains(t, field.Words, word)
			}
		}
		assertDistinct(t, names)

		for kind, declared := range spec.kinds {
			if declared != nil {
				assert.NotNil(t, declared.write, "kind %d has no writer", kind)
			}
		}
		for _, c := range spec.covariates {
			if c != nil {
				assert.NotNil(t, spec.compute, c.name)
				assert.Contains(t, Domains, c.domain, c.name)
				assert.NotEmpty(t, c.wording.Subject, c.name)
				assert.NotEmpty(t, c.wording.Change, c.name)
				assert.NotZero(t, c.wording.Step, c.name)
			}
		}
	})
}

// sampler makes records of a feed from nothing but the types of its fields.
type sampler struct {
	random *rand.Rand
	rules  *Rules
	names  *Names
	fields []FieldSpec
	reader *RecordReader
}

func newSampler(feed Feed) *sampler {
	var terms []Term
	for i, id := range []string{"A", "B", "C"} {
		terms = append(terms, Term{ID: id, Starts: time.Date(2020+i, 1, 1, 0, 0, 0, 0, time.UTC)})
	}
	rules := &Rules{
		Calendar:   NewCalendar(terms, time.UTC, 14),
		Scale:      Scale{Letters: USLetters()},
		Attendance: AttendanceRules{Records: AbsencesOnly},
		Attributes: []Attribute{{Name: "age", Type: Number}, {Name: "town", Type: Category}},
	}
	names := NewNames(rules)
	fields, _ := feed.Fields(rules.Attributes)
	return &sampler{rand.New(rand.NewPCG(1, uint64(feed))), rules, names, fields, NewRecordReader(feed, rules, names)}
}

// next returns a record that the feed accepts, and its facts.
func (s *sampler) next(t *testing.T) (Record, []Fact) {
	t.Helper()
	values := map[FieldType][]string{
		TypeText: {"x", "y"}, TypeID: {"S"}, TypeNumber: {"1", "2", "2.5"}, TypeBoolean: {"true", "false"}, TypeGrade: {"A", "F"},
		TypeTime: {"2020-02-01T00:00:00Z"}, TypeDate: {"2020-02-01", "2021-03-04"}, TypeMeeting: {"1", "2020-02-01"},
	}
	for range 10_000 {
		record := make(Record, len(s.fields))
		for field, spec := range s.fields {
			choices := slices.Concat(values[spec.Type], spec.Words, []string{""})
			if Field(field) == FieldTerm {
				choices = []string{"A", "B", "C", ""}
			}
			record[field] = []byte(choices[s.random.IntN(len(choices))])
		}
		if facts, fault := s.reader.Read(record, 0, false); fault == nil {
			return record, slices.Clone(facts)
		}
	}
	require.FailNow(t, "the feed accepts no record")
	return nil, nil
}

// write makes one record of some facts.
func (s *sampler) write(t *testing.T, facts []Fact) Record {
	t.Helper()
	record := make(Record, len(s.fields))
	record[FieldStudentID] = []byte("S")
	for _, fact := range facts {
		if fact.Kind.HasTerm() {
			record[FieldTerm] = []byte(s.names.Text(fact.Term))
		}
		if fact.Code == Retracted {
			record[FieldDeleted] = []byte("true")
		}
		fact.WriteFields(s.names, func(name, value string) {
			field := slices.IndexFunc(s.fields, func(spec FieldSpec) bool { return spec.Name == name })
			require.GreaterOrEqual(t, field, int(firstOwnField), name)
			record[field] = []byte(value)
		})
	}
	return record
}

func TestFactsComeBackFromTheFieldsThatTheyAreWrittenAs(t *testing.T) {
	forEachFeed(t, func(t *testing.T, feed Feed, spec *feedSpec) {
		s := newSampler(feed)
		var given, retracted [maxKinds]bool
		for range 1000 {
			record, facts := s.next(t)
			perRecord := 1
			if feed == Enrolment { // its other facts come only beside a status
				perRecord = len(facts)
			}
			for some := range slices.Chunk(facts, perRecord) {
				again, fault := s.reader.Read(s.write(t, some), 0, false)
				require.Nil(t, fault, "%q", record)
				require.Equal(t, some, again, "%q", record)
			}
			for _, fact := range facts {
				require.Equal(t, feed, fact.Kind.Feed())
				require.True(t, fact.Kind.IsKnown())
				require.Equal(t, fact.Kind.HasTerm(), fact.Term != 0, "%q", record)
				if fact.Code == Retracted {
					retracted[fact.Kind] = true
				} else {
					given[fact.Kind] = true
				}
			}
		}
		for kind, declared := range spec.kinds {
			assert.Equal(t, declared != nil, given[kind], "whether a record gives kind %d", kind)
			assert.Equal(t, declared != nil, retracted[kind], "whether a record retracts kind %d", kind)
		}
	})
}

// Otherwise a retraction or an export would merge different facts, or two values of one would both count.
func TestOnlyTheIdentifyingFieldsTellFactsApart(t *testing.T) {
	forEachFeed(t, func(t *testing.T, feed Feed, _ *feedSpec) {
		s := newSampler(feed)
		compared := 0
		for range 3000 {
			record, facts := s.next(t)
			other, _ := s.next(t)
			field := firstOwnField + Field(s.random.IntN(len(record)-int(firstOwnField)))
			if len(record[field]) == 0 || len(other[field]) == 0 {
				continue
			}
			record[field] = other[field]
			changed, fault := s.reader.Read(record, 0, false)
			for i := 0; fault == nil && i < len(facts); i++ {
				if changed[i] != facts[i] {
					require.Equal(t, s.fields[field].Identifies, !changed[i].IsVersionOf(&facts[i]), s.fields[field].Name)
					compared++
				}
			}
		}
		assert.Greater(t, compared, 100)
	})
}

func TestAFeedNeedsNoFieldThatItsRecordsCanDoWithout(t *testing.T) {
	forEachFeed(t, func(t *testing.T, feed Feed, _ *feedSpec) {
		s := newSampler(feed)
		for range 300 {
			if record, facts := s.next(t); len(facts) > 0 && facts[0].Code != Retracted {
				require.Equal(t, NoField, feed.Lacking(func(field Field) bool { return len(record[field]) > 0 }), "%q", record)
			}
		}
		needsOwnField := feed != Students // where any attribute may be the only one
		assert.Equal(t, needsOwnField, feed.Lacking(func(field Field) bool { return field < firstOwnField }) != NoField)
	})
}

func TestAFeedComputesItsOwnCovariatesAndNoOthers(t *testing.T) {
	forEachFeed(t, func(t *testing.T, feed Feed, spec *feedSpec) {
		s := newSampler(feed)
		history := NewHistory(s.rules, s.names)
		var computed [CovariateCount]bool
		for range 100 {
			var facts []Fact
			for range 20 {
				_, more := s.next(t)
				facts = append(facts, more...)
			}
			for term := range s.rules.Calendar.Terms {
				facts = append(facts, Fact{Kind: KindStatus, Term: TermName(term), Code: Enrolled})
				facts = append(facts, Fact{Kind: KindAttribute, Term: TermName(term), Subject: s.names.Intern([]byte(ScheduledField)), Text: s.names.Intern([]byte("9"))})
			}
			history.Load(facts)
			values := missingCovariates
			if spec.compute != nil {
				spec.compute(history, rowSpec{period: 2, time: s.rules.Calendar.starts[2], known: latest}, &values)
			}
			for c, x := range values {
				computed[c] = computed[c] || !math.IsNaN(x)
			}
		}
		for c := range CovariateCount {
			assert.Equal(t, c.Feed() == feed, computed[c], c.String())
		}
	})
}
