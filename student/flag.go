package student

// FlagState says whether advisors are asked to look at a student.
type FlagState uint8

// The states. A student who has never been flagged is Cleared.
const (
	Cleared FlagState = iota
	Raised
)

func (s FlagState) String() string { return [...]string{Cleared: "cleared", Raised: "raised"}[s] }

// Flag is a student's flag as subscribers know it.
type Flag struct {
	// Sequence counts the flag's changes so far.
	Sequence int64
	State    FlagState
}

// FlagAfter returns a flag that has changed this many times. Changes alternate, and the first raises.
func FlagAfter(changes int64) Flag { return Flag{Sequence: changes, State: FlagState(changes % 2)} }

// IsRaised reports whether the student is flagged.
func (f Flag) IsRaised() bool { return f.State == Raised }

// EverRaised reports whether subscribers have heard of the student.
func (f Flag) EverRaised() bool { return f.Sequence > 0 }
