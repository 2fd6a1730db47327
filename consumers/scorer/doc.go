// Package scorer decides flags. It works on one replica, the leader.
//
// A leadership is the time from one fresh start of the scorer to the next. It takes a request to open a term, waits at a barrier
// until all earlier input is in the pages, and fixes the run's thresholds in the journal. Runs,
// corrections and recovery are then one operation, a reconciliation: workers hold some pages against
// the latest run, and publish where that differs from what subscribers were told.
//
// It has one answer to every failure: end the leadership, and begin another from what Kafka shows.
package scorer
