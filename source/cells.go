package source

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"termrisk/config"
	"termrisk/events"
	"termrisk/internal/kafkaio"
	"termrisk/internal/tabular"
	"termrisk/student"
)

// Cells is all that a row says, by column or path, whether or not its source reads it.
type Cells map[string]string

// Differences lists the columns in which two rows differ.
func (c Cells) Differences(other Cells) []string {
	both := Cells{}
	maps.Copy(both, c)
	maps.Copy(both, other)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(both)), func(column string) bool { return c[column] == other[column] })
}

// JSONCells flattens a JSON record into its paths.
func JSONCells(record []byte) Cells {
	cells := Cells{}
	cells.add("", record)
	return cells
}

func (c Cells) add(prefix string, object json.RawMessage) (isObject bool) {
	var members map[string]json.RawMessage
	if json.Unmarshal(object, &members) != nil {
		return false
	}
	for name, value := range members {
		if !c.add(prefix+name+".", value) {
			c[prefix+name] = string(value)
		}
	}
	return true
}

// JSON copies the record that a reading came from, out of its message and envelope.
func (r *Reading) JSON(message *kafkaio.Message) []byte {
	if r.row == nil {
		return slices.Clone(message.Value)
	}
	return r.row.MarshalTo(nil)
}

// Reads reports whether a source reads a column or path.
func Reads(cfg *config.Config, s *config.Source, column string) bool {
	inputs := newMapping(cfg, s).inputs
	for i := range s.EachTerm {
		inputs = append(inputs, newMapping(cfg, &s.EachTerm[i]).inputs...)
	}
	return slices.ContainsFunc(inputs, func(in input) bool { return tabular.Fold(in.path) == tabular.Fold(column) })
}

// Reread finds the row on a line again. Where a line of JSON has several records, it gives the first
// with a fact that is wanted. It gives nil if the file has changed since it was read.
func (f *File) Reread(line int, now time.Time, wanted func(*student.Fact, *student.Names) bool) (cells Cells) {
	again, err := tabular.Open(f.Path, f.options)
	if err != nil {
		return nil
	}
	defer again.Close()
	names := student.NewNames(f.mapping.config.Rules)
	reader := f.NewReader(names, now)
	_ = again.Rows(func(row tabular.Row) error {
		if row.Line != line {
			return nil
		}
		readings, _ := reader.Read(row)
		for _, r := range slices.Backward(readings) {
			if slices.ContainsFunc(r.Facts, func(fact student.Fact) bool { return wanted(&fact, names) }) {
				cells = f.cells(row, &r)
			}
		}
		return errSettled
	})
	return cells
}

func (f *File) cells(row tabular.Row, r *Reading) Cells {
	if f.IsJSON() {
		return JSONCells(r.JSON(&kafkaio.Message{}))
	}
	cells := Cells{}
	for column, name := range f.Header {
		if name != "" {
			cells[name] = string(events.Trim(row.Cells[column]))
		}
	}
	return cells
}
