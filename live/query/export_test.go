package query

// Outcomes and ErrUnsettled let a test settle terms without first running them.
var (
	Outcomes     = (*Reader).outcomes
	ErrUnsettled = errUnsettled
)
