package dataset_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"termrisk/student"
)

func TestWhatIsSpeltTwoWaysIsAnErrorUnlessIDsAreExact(t *testing.T) {
	for says, given := range map[string]files{
		`"ab12" for "AB12" (enrolment.csv, line 3 and enrolment.csv, line 2)`: {"enrolment.csv": rosterHeader + "AB12,FA,enrolled\nab12,SP,enrolled\n"},
		`"ñ1" for "Ñ1"`:     {"enrolment.csv": rosterHeader + "Ñ1,FA,enrolled\nñ1,FA,enrolled\n"},
		`"451" for "00451"`: {"enrolment.csv": rosterHeader + "00451,FA,enrolled\n451,SP,enrolled\n"},
		`"451.0" for "451"`: {"enrolment.csv": rosterHeader + "451,FA,enrolled\n451.0,SP,enrolled\n"},
		`spells 12 of`:      {"enrolment.csv": rosterHeader + each(12, "0#,FA,enrolled\n#,FA,enrolled\n")},
		`attendance feed spells 1 of the enrolment's ids another way, such as "s" for "S" (attendance.csv, line 3`: {
			"attendance.csv": "student_id,term,meeting,status\nS,FA,1,present\ns,FA,2,absent\n",
		},
		`course Hist1 in FA (grades.csv, line 3)`: {"grades.csv": gradesHeader + "S,FA,HIST1,F,3\nS,FA,Hist1,B,3\n"},
		`course BIO 20 ¦ 1 in FA`:                 {"grades.csv": gradesHeader + "S,FA,BIO 020 ¦ 001,F,3\nS,FA,BIO 20 ¦ 1,F,3\n"},
		`invoice 77 (fees.csv, line 3)`:           {"fees.csv": ledgerHeader + "S,0077,2024-10-01,50,2024-09-01\nS,77,2024-10-01,0,2024-10-01\n"},
		`group is spelt both "Law" (students.csv, line 2) and "LAW" (enrolment.csv, line 2)`: {
			"students.csv": "student_id,group\nT,Law\n", "enrolment.csv": "student_id,term,status,group\nS,FA,enrolled,LAW\n",
		},
	} {
		said := complaint(t, open(t, "", given))
		assert.Contains(t, said, says)
		assert.Contains(t, said, "exact_ids: true")
		assert.NoError(t, open(t, "exact_ids: true", given).Check(t.Context()), says)
	}
}

func TestSpellingsThatDoNoHarmAreLetBe(t *testing.T) {
	for name, given := range map[string]files{
		"two people in one term":    {"enrolment.csv": rosterHeader + "007,FA,enrolled\n7,FA,enrolled\n7,SP,enrolled\n"},
		"two ids that nobody has":   {"grades.csv": gradesHeader + "x,FA,X,A,3\nX,FA,X,A,3\n"},
		"two students' courses":     {"grades.csv": gradesHeader + "S,FA,bio,A,3\nT,FA,BIO,A,3\n"},
		"a misspelling, taken back": {"grades.csv": "student_id,term,course,grade,deleted\nS,FA,bio,,true\nS,FA,BIO,A,\n"},
	} {
		assert.NoError(t, open(t, "", given).Check(t.Context()), name)
	}
	merged := open(t, "aliases: {ab12: AB12}", files{"enrolment.csv": rosterHeader + "AB12,FA,enrolled\nab12,SP,enrolled\n"})
	assert.Equal(t, student.Stayed, row(t, merged, "AB12", "FA").Outcome)
}

func TestARetakeIsKnownHoweverItsCourseIsSpeltOrSplit(t *testing.T) {
	for name, c := range map[string]struct {
		grades, rows string
		want         float64
	}{
		"letter case":              {"retakes: latest", "FA,Chem1,F,3,\nS,SP,CHEM1,B,3,", 3},
		"zeros":                    {"retakes: best", "FA,0420,B,3,\nS,SP,420,D,3,", 3},
		"another section":          {"retakes: latest", "FA,X,F,3,01\nS,SP,X,B,3,02", 3},
		"both parts again":         {"retakes: latest", "FA,X,F,3,01\nS,FA,X,F,1,01L\nS,SP,X,A,3,02\nS,SP,X,C,1,02L", 3.5},
		"the lab alone":            {"retakes: latest", "FA,X,A,3,\nS,FA,X,F,1,lab\nS,SP,X,C,1,lab", 3.5},
		"a lab in another section": {"retakes: latest", "FA,X,F,3,01\nS,FA,X,D,1,L1\nS,SP,X,A,1,L2", 1},
		"the parts as one":         {"retakes: latest", "FA,X,F,3,01\nS,FA,X,F,1,L1\nS,SP,X,B,4,", 3},
		"zeros within":             {"retakes: latest", "FA,BIO 020,F,3,\nS,SP,BIO 20,B,3,", 3},
		"fractions":                {"retakes: latest", "FA,6.01,F,3,\nS,SP,6.001,B,3,", 1.5},
		"no retake":                {"retakes: best", "FA,X,A,3,\nS,FA,X,C,1,lab", 3.5},
		"repeatable":               {"retakes: latest, repeatable: [band, MUS*]", "FA,Band,C,1,\nS,SP,Band,A,1,\nS,FA,mus/1,C,1,a\nS,SP,mus/1,A,1,a\nS,FA,X,F,1,\nS,SP,X,B,1,", 3},
	} {
		f := open(t, "sources: [{feed: grades, file: grades.csv, key: part}]\ngrades: {"+c.grades+"}", files{"grades.csv": "student_id,term,course,grade,credits,part\nS," + c.rows})
		assert.InDelta(t, c.want, row(t, f, "S", "FA2").Covariates[student.CumulativeGPA], 0, name)
	}
}

func TestABlankAmongCreditsIsNotGuessed(t *testing.T) {
	given := files{"grades.csv": gradesHeader + "S,FA,X,A,4\nS,FA,Orientation,F,\n"}
	assert.Regexp(t, `^grades.csv, line 3: this grade has no credits, while others do \(grades.csv, line 2\).*grades.blank_credits`, complaint(t, open(t, "", given)))
	c := row(t, open(t, "grades: {blank_credits: 0}", given), "S", "SP").Covariates
	assert.Equal(t, []float64{4, 4}, []float64{c[student.GPA], c[student.Credits]})

	none := open(t, "", files{"grades.csv": gradesHeader + "S,FA,X,A,\nS,FA,Y,C,\n"})
	assert.InDelta(t, 2, row(t, none, "S", "SP").Covariates[student.Credits], 0)
	deleted := open(t, "", files{"grades.csv": "student_id,term,course,grade,credits,deleted\nS,FA,X,A,4,\nS,FA,Y,,,true\n"})
	assert.NoError(t, deleted.Check(t.Context()))
}
