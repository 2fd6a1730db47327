package dataset_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"termrisk/student"
)

func TestAnUngradedRowTakesNoOtherRowsGradeAway(t *testing.T) {
	const sat = "student_id,term,course,grade,credits,time\nS,FA,Y,A,3,2024-12-10T09:00:00Z\nS,FA,X,D,3,2024-12-10T09:00:00Z\n"
	for yaml, ungraded := range map[string]string{
		"files: {repeats: best}": "S,FA,X,,3,2025-01-05T09:00:00Z\n",
		"":                       "S,FA,X,,1,2024-12-10T09:00:01Z\n",
	} {
		assert.InDelta(t, 2.5, row(t, open(t, yaml, files{"grades.csv": sat + ungraded}), "S", "SP").Covariates[student.GPA], 0, yaml)
	}
}

func TestALabIsNoRetakeOfItsLecture(t *testing.T) {
	const yaml = "grades: {retakes: latest}\nsources: [{feed: grades, file: grades.csv, key: kind}]"
	given := files{"grades.csv": "student_id,term,course,grade,credits,kind\nS,FA,X,A,3,LEC\nS,FA,X,W,1,LAB\nS,SP,X,D,1,LAB\n"}
	assert.InDelta(t, 3.25, row(t, open(t, yaml, given), "S", "FA2").Covariates[student.CumulativeGPA], 0)
}
