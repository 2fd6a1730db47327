package scoring_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"termrisk/scoring"
	"termrisk/student"
)

func TestNextFlag(t *testing.T) {
	never := student.Flag{}
	raised := student.Flag{Sequence: 1, State: student.Raised}
	cleared := student.Flag{Sequence: 2, State: student.Cleared}
	raisedAgain := student.Flag{Sequence: 3, State: student.Raised}
	above := scoring.Verdict{Flagged: true}
	lostTheTie := scoring.Verdict{Tied: true}

	type situation = scoring.Situation
	for name, test := range map[string]struct {
		flag      student.Flag
		situation situation
		to        student.Flag
		cause     scoring.ChangeCause // empty if nothing changes
	}{
		"a boundary raises":              {never, situation{OnRoster: true, Verdict: above, AtBoundary: true}, raised, scoring.TermBoundary},
		"a boundary clears":              {raised, situation{OnRoster: true, AtBoundary: true, HadScore: true}, cleared, scoring.TermBoundary},
		"a boundary raises again":        {cleared, situation{OnRoster: true, Verdict: above, AtBoundary: true, HadScore: true}, raisedAgain, scoring.TermBoundary},
		"a correction raises":            {never, situation{OnRoster: true, Verdict: above, HadScore: true}, raised, scoring.Correction},
		"a correction clears":            {raised, situation{OnRoster: true, Verdict: lostTheTie, HadScore: true}, cleared, scoring.Correction},
		"a first score after the run":    {never, situation{OnRoster: true, Verdict: above}, raised, scoring.LateEnrolment},
		"leaving the roster":             {raised, situation{HadScore: true}, cleared, scoring.NotEnrolled},
		"off the roster at a boundary":   {raised, situation{AtBoundary: true}, cleared, scoring.NotEnrolled},
		"no verdict counts off a roster": {raised, situation{Verdict: above}, cleared, scoring.NotEnrolled},
		"an erasure":                     {raised, situation{Erased: true, AtBoundary: true}, cleared, scoring.Erased},
		"no erasure counts on a roster":  {never, situation{OnRoster: true, Verdict: above, Erased: true}, raised, scoring.LateEnrolment},

		"still above":            {flag: raised, situation: situation{OnRoster: true, Verdict: above, AtBoundary: true}},
		"still below":            {flag: cleared, situation: situation{OnRoster: true, HadScore: true}},
		"below from the start":   {flag: never, situation: situation{OnRoster: true, AtBoundary: true}},
		"leaving without a flag": {flag: never, situation: situation{HadScore: true}},
		"erased without a flag":  {flag: cleared, situation: situation{Erased: true}},
	} {
		transition, changes := scoring.NextFlag(test.flag, test.situation)
		assert.Equal(t, test.cause != "", changes, name)
		assert.Equal(t, scoring.Transition{To: test.to, Cause: test.cause}, transition, name)
	}
}
