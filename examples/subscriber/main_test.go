package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRepeatsAreDroppedForEachStudentApart(t *testing.T) {
	const (
		raised  = `{"student_id":"A","sequence":1,"change":"raised","cause":"term_boundary","term":"T","hazard":0.25,"reasons":[{"sentence":"Why."}]}`
		cleared = `{"student_id":"A","sequence":2,"change":"cleared","cause":"not_enrolled","term":"T","hazard":null,"reasons":[]}`
		another = `{"student_id":"B","sequence":1,"change":"raised","cause":"correction","term":"T","hazard":0.5,"reasons":[]}`
	)
	var out strings.Builder
	s := subscriber{out: &out, lastSequence: map[string]int64{}}
	for _, value := range []string{raised, raised, cleared, raised, another, cleared} {
		require.NoError(t, s.handle([]byte(value)))
	}
	require.Equal(t, `A #1 raised in T (term_boundary): 25.0% likely to leave
  - Why.
A #2 cleared in T (not_enrolled)
B #1 raised in T (correction): 50.0% likely to leave
`, out.String())
}
