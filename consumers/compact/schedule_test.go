package compact

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"termrisk/consumers/journal"
	"termrisk/state"
	"termrisk/state/codec/roster"
)

func TestWhichJobIsDue(t *testing.T) {
	const rules, instant = "rules", time.Millisecond
	for name, test := range map[string]struct {
		meta     state.Meta
		after    time.Duration
		openTerm int
		want     job
	}{
		"nothing new":                     {meta: state.Meta{Appended: 5, Merged: 5}, after: time.Hour, want: noJob},
		"facts are still coming":          {meta: state.Meta{Appended: 5}, after: instant, want: noJob},
		"input has paused":                {meta: state.Meta{Appended: 5}, after: quietAfter, want: mergeAll},
		"a fact can move a flag":          {meta: state.Meta{Appended: 5, Urgent: 1}, after: instant, want: mergeUrgent},
		"the backlog has ended":           {meta: state.Meta{Appended: 5, Urgent: 1, Behind: 1}, after: backlogEnds, want: mergeUrgent},
		"but there is a backlog":          {meta: state.Meta{Appended: 5, Urgent: 1, Behind: 1}, after: quietAfter, want: noJob},
		"a barrier waits, backlog or not": {meta: state.Meta{Appended: 5, Wanted: 5, Behind: 1}, after: instant, want: mergeAll},
		"the inbox is large":              {meta: state.Meta{Appended: 5, InboxBytes: mergeAtBytes, Behind: 1}, after: instant, want: mergeAll},
		"pages hold a past term":          {meta: state.Meta{Version: "v"}, openTerm: 1, want: mergeAll},
	} {
		began := time.Unix(1000, 0)
		watch := shardWatch{summary: &roster.Summary{RulesHash: rules}}
		watch.update(&test.meta, began)
		view := &journal.View{OpenTerm: test.openTerm}
		assert.Equal(t, test.want, watch.due(view, rules, false, began.Add(test.after)), name)
		assert.Equal(t, remakePages, watch.due(view, "other rules", false, began), name)
	}
}

func TestNoFactWaitsLongerThanTheLongestDelay(t *testing.T) {
	watch := shardWatch{summary: &roster.Summary{}}
	began := time.Unix(1000, 0)
	now := began
	for appended := int64(1); now.Sub(began) < time.Hour; appended++ {
		watch.update(&state.Meta{Appended: appended, Behind: appended}, now)
		if watch.due(&journal.View{}, "", false, now) == mergeAll {
			break
		}
		now = now.Add(100 * time.Millisecond)
	}
	assert.Equal(t, LongestDelay, now.Sub(began))
}
