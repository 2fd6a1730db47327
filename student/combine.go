package student

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// Combine makes one value of what several rows say about a thing, in the way that their Kind.Repeats names.
// None of them is a retraction. It may reorder them, and their order does not matter.
func (n *Names) Combine(parts []Fact) Fact { return kinds[parts[0].Kind].combine(n, parts) }

// statusesByPrecedence starts with the status that counts when a student has several in one term.
var statusesByPrecedence = []Code{Dead, Enrolled, OnLeave, Graduate, TransferredOut, Withdrawn}

// CompareStatuses is negative if, of two statuses in one term, the first is the one that counts.
func CompareStatuses(a, b Code) int {
	return slices.Index(statusesByPrecedence, a) - slices.Index(statusesByPrecedence, b)
}

func leadingStatus(_ *Names, parts []Fact) Fact {
	return slices.MinFunc(parts, func(f, g Fact) int { return CompareStatuses(f.Code, g.Code) })
}

func firstGroup(names *Names, parts []Fact) Fact {
	return slices.MinFunc(parts, func(f, g Fact) int { return names.compare(f.Text, g.Text) })
}

var marksFromBest = []Code{Present, Late, Excused, Absent}

func bestMark(_ *Names, parts []Fact) Fact {
	return slices.MinFunc(parts, func(f, g Fact) int {
		return slices.Index(marksFromBest, f.Code) - slices.Index(marksFromBest, g.Code)
	})
}

// bestGrade prefers a pass, then a mark with points, then the better points.
func bestGrade(names *Names, parts []Fact) Fact {
	merit := func(f Fact) []float64 {
		grade, _ := names.Grade(f.Text) // its row was checked
		if names.rules.Scale.LowIsBest() {
			grade.Points = -grade.Points
		}
		passed := 0.0
		if grade.Passed {
			passed = 1
		}
		return []float64{passed, grade.Points, f.Weight} // NaN compares as the least
	}
	return slices.MaxFunc(parts, func(f, g Fact) int {
		return cmp.Or(slices.Compare(merit(f), merit(g)), names.compare(f.Text, g.Text))
	})
}

// sortForSum fixes the order of an addition, on which its last digits depend.
func sortForSum(parts []Fact) {
	slices.SortFunc(parts, func(f, g Fact) int { return cmp.Or(cmp.Compare(f.Value, g.Value), cmp.Compare(f.Weight, g.Weight)) })
}

func sumTotals(_ *Names, parts []Fact) Fact {
	sortForSum(parts)
	sum := parts[0]
	for _, part := range parts[1:] {
		sum.Value += part.Value
		sum.Weight += part.Weight
	}
	return sum
}

// sumInvoice adds up an invoice's lines. It is due when the oldest is that its payments have not covered.
func sumInvoice(_ *Names, parts []Fact) Fact {
	sortForSum(parts)
	sum := parts[0]
	sum.Weight = 0
	for _, payment := range parts {
		sum.Weight += min(payment.Weight, 0)
	}
	for _, charge := range parts {
		if charge.Weight > 0 && roundAmount(sum.Weight) <= 0 {
			sum.Value = charge.Value
		}
		sum.Weight += max(charge.Weight, 0)
	}
	sum.Weight = roundAmount(sum.Weight)
	return sum
}

// roundAmount lets 0.10 and 0.20 cancel a credit of 0.30.
func roundAmount(amount float64) float64 {
	const perUnit = 1e6
	return math.Round(amount*perUnit) / perUnit
}

// Agree reports whether two versions of a thing say the same, however they spell it.
func (n *Names) Agree(f, g *Fact) bool {
	sameText := f.Text == g.Text || n.typeOfText(f).meanTheSame(n.Text(f.Text), n.Text(g.Text))
	return sameText && f.Code == g.Code && f.Value == g.Value && f.Weight == g.Weight
}

// typeOfText is an attribute's declared type. Other text, such as a grade, may be a number but is never a boolean.
func (n *Names) typeOfText(f *Fact) ValueType {
	if f.Kind == KindAttribute || f.Kind == KindDetail {
		if i := n.rules.FindAttribute(n.Text(f.Subject)); i >= 0 {
			return n.rules.Attributes[i].Type
		}
	}
	return Number
}

func (t ValueType) meanTheSame(a, b string) bool {
	x, xOK := Attribute{Type: t}.Read(a)
	y, yOK := Attribute{Type: t}.Read(b)
	return xOK && yOK && x == y || strings.EqualFold(a, b)
}
