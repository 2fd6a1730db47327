package evaluation

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"termrisk/student"
)

// NoLevel is the level of rows that have no value.
const NoLevel = "(none)"

// Field sorts rows into levels.
type Field struct {
	Name  string
	Label string // what a sentence calls it
	Level func(*student.Row) string
}

// Group is the field of the students' groups.
var Group = Field{"group", "group", func(row *student.Row) string { return orNone(row.Group) }}

func orNone(level string) string {
	if level == "" {
		return NoLevel
	}
	return level
}

// FindField returns group, cohort (the term of a student's first row) or an attribute, for these rows in table order.
func FindField(rules *student.Rules, rows []*student.Row, name string) (Field, error) {
	names := []string{Group.Name, "cohort"}
	for at, attribute := range rules.Attributes {
		names = append(names, attribute.Name)
		if strings.EqualFold(name, attribute.Name) {
			return attributeField(rules, rows, at), nil
		}
	}
	switch strings.ToLower(name) {
	case Group.Name:
		return Group, nil
	case "cohort":
		cohorts := map[string]string{}
		for _, row := range slices.Backward(rows) {
			cohorts[row.Student] = rules.Calendar.Terms[row.Term].ID
		}
		return Field{"cohort", "cohort", func(row *student.Row) string { return cohorts[row.Student] }}, nil
	}
	return Field{}, fmt.Errorf("field %q is unknown; choose from %s", name, strings.Join(names, ", "))
}

func attributeField(rules *student.Rules, rows []*student.Row, at int) Field {
	attribute := rules.Attributes[at]
	format := func(x float64) string { return strconv.FormatBool(x != 0) }
	if attribute.Type == student.Number {
		format = bands(rows, at)
	}
	return Field{attribute.Name, attribute.DisplayName(), func(row *student.Row) string {
		if value := row.Attributes[at]; value.Missing() || value.Text != "" {
			return orNone(value.Text)
		}
		return format(row.Attributes[at].Number)
	}}
}

// bands names a number by itself if the attribute has few values, and otherwise by its quartile.
func bands(rows []*student.Row, at int) func(float64) string {
	const fewValues = 10
	format := func(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }
	var values []float64
	for _, row := range rows {
		if value := row.Attributes[at]; !value.Missing() {
			values = append(values, value.Number)
		}
	}
	slices.Sort(values)
	n := len(values)
	if len(slices.Compact(slices.Clone(values))) <= fewValues {
		return format
	}
	edges := slices.Compact([]float64{values[n/4], values[n/2], values[3*n/4]})
	var names []string
	for i, edge := range edges {
		names = append(names, fmt.Sprintf("Q%d: up to %s", i+1, format(edge)))
	}
	names = append(names, fmt.Sprintf("Q%d: over %s", len(edges)+1, format(edges[len(edges)-1])))
	return func(x float64) string {
		band, _ := slices.BinarySearch(edges, x)
		return names[band]
	}
}
