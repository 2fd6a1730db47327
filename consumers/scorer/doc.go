// Package scorer decides when flags are decided. It works on one replica, the leader.
//
// A leadership is the time from one fresh start of the scorer to the next. It takes a request to open a term, waits at a barrier
// until all earlier input is in the pages, and fixes the run's thresholds in the journal. Package reconcile
// then publishes the run, and the corrections after it. Gaps in the input stop all of that.
//
// It has one answer to every failure: end the leadership, and begin another from what Kafka shows.
package scorer
