package scoring

import (
	"fmt"
	"math/big"
	"regexp"
	"strconv"
)

// Capacity is how many students advisors can reach: a share of the roster, or a head count.
type Capacity struct {
	share *big.Rat // nil for a head count
	heads int
	text  string
}

var sharePattern = regexp.MustCompile(`^(\d{1,3}(?:\.\d{1,12})?) ?%$`)

// ParseCapacity reads a share such as "15%" or a head count such as "300".
func ParseCapacity(text string) (Capacity, error) {
	if found := sharePattern.FindStringSubmatch(text); found != nil {
		share, _ := new(big.Rat).SetString(found[1])
		share.Quo(share, big.NewRat(100, 1))
		if share.Cmp(big.NewRat(1, 1)) <= 0 {
			return Capacity{share: share, text: text}, nil
		}
	} else if heads, err := strconv.Atoi(text); err == nil && heads >= 0 {
		return Capacity{heads: heads, text: text}, nil
	}
	return Capacity{}, fmt.Errorf("%q is neither a share up to 100%%, such as 15%%, nor a head count, such as 300", text)
}

// HeadCount is a capacity of so many students.
func HeadCount(heads int) Capacity { return Capacity{heads: heads, text: strconv.Itoa(heads)} }

// Of is how many of a roster are flagged. A share is rounded up in exact arithmetic: in floating
// point, 7% of 100 is a little over 7.
func (c Capacity) Of(roster int) int {
	if c.share == nil {
		return min(c.heads, roster)
	}
	// Div rounds down, so dividing the negative rounds up.
	negated := new(big.Int).Mul(c.share.Num(), big.NewInt(int64(-roster)))
	negated.Div(negated, c.share.Denom())
	return -int(negated.Int64())
}

func (c Capacity) String() string { return c.text }
