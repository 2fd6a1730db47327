package config_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"termrisk/config"
)

func TestWaysWithRepeatsThatCouldNotWorkAreRefused(t *testing.T) {
	for yaml, says := range map[string]string{
		"files: {repeats: first}":                                         "repeats must be one of error, last, sum, best, any_enrolled",
		"sources: [{feed: grades, file: g.csv, repeats: sum}]":            "repeats, for grades, must be one of error, last, best",
		"sources: [{feed: fees, topic: t, file: f.csv, repeats: sum}]":    "repeats: sum is for files",
		"sources: [{feed: fees, topic: t, file: f*.csv, snapshot: true}]": "snapshot is for files",
		"sources: [{feed: fees, file: f.csv, snapshot: true}]":            "file needs a *",
		"sources: [{feed: enrolment, file: e.csv, key: crn}]":             "take key beside repeats: any_enrolled",
		"sources: [{feed: grades, file: g.csv, key: ''}]":                 "key needs a column",
		"grades: {blank_credits: -1}":                                     "grades.blank_credits must be from 0",
	} {
		_, err := config.Parse([]byte("terms: [{id: T, starts: 2024-08-26}]\n" + yaml))
		assert.ErrorContains(t, err, "line 2: ", yaml)
		assert.ErrorContains(t, err, says, yaml)
	}
}
