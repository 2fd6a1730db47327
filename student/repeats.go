package student

// PartMark stands between a course, a meeting or an invoice and whatever tells its parts apart: "CHEM101 ¦ LAB".
const PartMark = " ¦ "

// Repeats says what becomes of rows that give one fact different values, when no time tells which is newer.
type Repeats string

// The ways with such rows. Refuse is the default.
const (
	Refuse      Repeats = "error"
	Last        Repeats = "last"
	Sum         Repeats = "sum"
	Best        Repeats = "best"
	AnyEnrolled Repeats = "any_enrolled"
)

// Combines reports whether the rows make one value between them, whatever their order.
func (r Repeats) Combines() bool { return r == Sum || r == Best || r == AnyEnrolled }

// Repeats is the way in which facts of this kind can be combined, or empty.
func (k Kind) Repeats() Repeats { return kinds[k].repeats }

// Repeats lists the ways that a source of the feed may choose from.
func (f Feed) Repeats() []Repeats {
	ways := []Repeats{Refuse, Last}
	for _, way := range []Repeats{Sum, Best, AnyEnrolled} {
		for _, kind := range kinds {
			if kind.feed == f && kind.repeats == way {
				ways = append(ways, way)
				break
			}
		}
	}
	return ways
}
