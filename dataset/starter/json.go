package starter

import "github.com/valyala/fastjson"

// maxKeys stops a file whose keys are really values from making a column of each.
const maxKeys = 500

// jsonRows reads JSON records as rows of a table, which gains a column for each new key.
type jsonRows struct {
	table  *table
	parser fastjson.Parser
	row    [][]byte
}

func (j *jsonRows) cells(line []byte) [][]byte {
	record, _ := j.parser.ParseBytes(line) // a bad line is an empty row
	record.GetObject().Visit(func(key []byte, _ *fastjson.Value) {
		isNew := j.table.first(func(c *column) bool { return c.name == string(key) }) == nil
		if isNew && len(j.table.columns) < maxKeys {
			j.table.addColumn(string(key))
		}
	})
	j.row = j.row[:0]
	for _, c := range j.table.columns {
		switch value := record.Get(c.name); {
		case value == nil || value.Type() == fastjson.TypeNull:
			j.row = append(j.row, nil)
		case value.Type() == fastjson.TypeString:
			j.row = append(j.row, value.GetStringBytes())
		default:
			j.row = append(j.row, value.MarshalTo(nil))
		}
	}
	return j.row
}
