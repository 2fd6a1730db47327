package source

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"github.com/valyala/fastjson"

	"termrisk/config"
	"termrisk/events"
	"termrisk/student"
)

// mapping is a source, ready to apply. Whoever reads a row or a message fetches its inputs, and the
// rules refer to them by position.
type mapping struct {
	*config.Source
	config     *config.Config
	inputs     []input
	rules      []rule
	conditions []condition
	key        []int           // the inputs of the source's Key
	keyFields  []student.Field // the last of them that has a value takes the Key
	labelled   []int           // the inputs of the source's LabelledColumns
	line       int             // the input of config.LinePath, or -1
}

// input is a column, or a path in a message.
type input struct {
	path        string
	base64Scale *int
}

type rule struct {
	config.FieldRule
	from     []int
	outOf    int
	years    int
	constant []byte
	form     form
	plain    bool // one input, taken as it is
	names    bool // its input names a student, a course or an invoice
}

type condition struct {
	input  int
	values [][]byte
	wanted bool
}

func (c *condition) lists(value []byte) bool {
	return slices.ContainsFunc(c.values, func(listed []byte) bool {
		return bytes.EqualFold(listed, value) || len(listed) == 0 && events.IsNull(value) || addsZeroFraction(value, listed)
	})
}

// addsZeroFraction is true of 1.0 and 1. A data frame writes whole numbers so in any column that has a gap.
func addsZeroFraction(value, listed []byte) bool {
	fraction, hasPrefix := bytes.CutPrefix(value, listed)
	return hasPrefix && len(listed) > 0 && len(fraction) > 1 && string(bytes.TrimRight(fraction, "0")) == "."
}

func newMapping(cfg *config.Config, s *config.Source) *mapping {
	m := &mapping{Source: s, config: cfg}
	fieldRules := s.Fields
	fields := events.NewFields(s.Feed, cfg.Rules.Attributes)
	if s.Fields == nil {
		for _, field := range fields.All {
			fieldRules = append(fieldRules, config.FieldRule{Field: field, From: []string{fields.Name(field)}})
		}
	}
	for _, given := range fieldRules {
		r := rule{FieldRule: given, constant: []byte(given.Constant), form: formOf(&given, fieldRules, fields, cfg.Rules)}
		for _, path := range r.From {
			r.from = append(r.from, m.input(path, r.Base64Scale))
		}
		if r.OutOf != "" {
			r.outOf = m.input(r.OutOf, r.Base64Scale)
		}
		if r.YearsLater != "" {
			r.years = m.input(r.YearsLater, nil)
		}
		r.plain = len(r.from) == 1 && len(r.Tables) == 0 && r.OutOf == ""
		spec := fields.Spec(r.Field)
		r.names = spec.Identifies && r.Field != student.FieldTerm && spec.Type != student.TypeMeeting && len(r.from) > 0
		m.rules = append(m.rules, r)
	}
	for i, given := range slices.Concat(s.Where, s.Unless) {
		c := condition{input: m.input(given.Path, nil), wanted: i < len(s.Where)}
		for _, value := range given.Values {
			c.values = append(c.values, []byte(value))
		}
		m.conditions = append(m.conditions, c)
	}
	for _, path := range s.Key {
		m.key = append(m.key, m.input(path, nil))
		m.keyFields = s.Feed.KeyFields()
	}
	for _, path := range s.LabelledColumns {
		m.labelled = append(m.labelled, m.input(path, nil))
	}
	m.line = slices.IndexFunc(m.inputs, func(in input) bool { return in.path == config.LinePath })
	return m
}

// input returns a path's position among the inputs. A condition shares that of a field, decimals and all.
func (m *mapping) input(path string, base64Scale *int) int {
	i := slices.IndexFunc(m.inputs, func(in input) bool { return in.path == path && (base64Scale == nil || in.base64Scale == base64Scale) })
	if i < 0 {
		i = len(m.inputs)
		m.inputs = append(m.inputs, input{path, base64Scale})
	}
	return i
}

// keeps applies the filter. What a partial record lacks, such as a delete with only its key, cannot exclude it.
func (m *mapping) keeps(values [][]byte, partial bool) bool {
	for _, c := range m.conditions {
		value := values[c.input]
		if c.lists(value) != c.wanted && (len(value) > 0 || !partial) {
			return false
		}
	}
	return partial || !m.isBlank(values)
}

// failedCondition finds a formula that failed where the filter looks, so that its row is not skipped in silence.
func (m *mapping) failedCondition(values [][]byte) *events.Problem {
	for _, c := range m.conditions {
		value := values[c.input]
		if events.IsFailedFormula(value) && !c.lists(value) {
			return &events.Problem{Cause: student.Unreadable, Field: m.inputs[c.input].path, Value: string(value), What: events.FailedFormula}
		}
		if c.lists(value) != c.wanted {
			break
		}
	}
	return nil
}

// Reading is one record of a source, in native fields.
type Reading struct {
	Reader *events.Reader
	Record student.Record
	Facts  []student.Fact
	// Part is what the source's key says, in a feed that has no field to add that to.
	Part []byte
	// IsChange is true of a database's update or delete, which is meant to replace whatever came before it.
	IsChange bool

	row *fastjson.Value // nil for a table's row and a native message
	// taken is when the snapshot was taken, for a row of one that has no time of its own.
	taken time.Time
}

// Native appends the record in the native format.
func (r *Reading) Native(out []byte) []byte {
	if !r.taken.IsZero() { // undated, it would go by its Kafka timestamp and beat the changes that followed it
		r.Record[student.FieldTime] = r.taken.UTC().AppendFormat(r.Record[student.FieldTime][:0], time.RFC3339Nano)
	}
	return r.Reader.AppendJSON(out, r.Record)
}

// mapper applies a mapping. It is not safe for concurrent use.
type mapper struct {
	*mapping
	Reading
	values     [][]byte    // by input, trimmed; the caller fills them
	kinds      []valueKind // by input
	normalizer normalizer
	made       []byte            // holds the texts that are in no input
	watch      func(text []byte) // if set, is shown each field before it is normalized
}

func (m *mapping) newMapper(names *student.Names, locale *locale) *mapper {
	reader := events.NewReader(m.Feed, m.config.Rules, names)
	return &mapper{
		mapping: m, Reading: Reading{Reader: reader, Record: reader.Fields.NewRecord()}, values: make([][]byte, len(m.inputs)),
		kinds:      make([]valueKind, len(m.inputs)),
		normalizer: normalizer{locale: locale, calendar: m.config.Rules.Calendar, letters: m.config.Rules.Scale.Letters, wallClock: m.Envelope == config.Debezium},
	}
}

// fill makes the record from the values. Of a delete, only the fields that identify the fact must make sense.
func (m *mapper) fill(isDelete bool) *events.Problem {
	m.made, m.normalizer.made = m.made[:0], m.normalizer.made[:0]
	for i := range m.rules {
		r := &m.rules[i]
		var text []byte
		var problem *events.Problem
		if r.plain {
			text = m.take(r.from[0])
		} else {
			text, problem = m.compute(r)
			if m.watch != nil {
				m.watch(text)
			}
		}
		if problem == nil && r.names && !isDelete && mayBeTotalsLabel(text) {
			problem = m.normalizer.refuseTotals(r, text)
		}
		if problem == nil && r.form != asText && len(text) > 0 {
			text, problem = m.normalizer.normalize(r, text)
		}
		if problem == nil && r.YearsLater != "" && len(text) > 0 {
			text, problem = m.termYearsLater(r, text)
		}
		if problem == nil && r.NthTerm > 1 && len(text) > 0 {
			text, problem = m.nthTerm(text, r.NthTerm)
		}
		if problem != nil && (!isDelete || m.Reader.Fields.Spec(r.Field).Identifies) {
			problem.Field = m.Reader.Fields.Name(r.Field)
			problem.Value = string(text)
			return problem
		}
		m.Record[r.Field] = text
	}
	if len(m.key) > 0 {
		m.lengthenKey()
	}
	return nil
}

// lengthenKey adds the source's key to the record's course, meeting or invoice.
func (m *mapper) lengthenKey() {
	for _, field := range slices.Backward(m.keyFields) {
		if text := m.Record[field]; len(text) > 0 && !events.IsNull(text) && !events.IsFailedFormula(text) {
			m.Record[field] = m.withKey(text)
			return
		}
	}
	m.Part = m.withKey(nil)
}

// withKey leaves out the key's empty columns at the end, so that a course without parts keeps its name.
func (m *mapper) withKey(text []byte) []byte {
	start := len(m.made)
	m.made = append(m.made, text...)
	end := len(m.made)
	for _, input := range m.key {
		m.made = append(m.made, student.PartMark...)
		if part := m.values[input]; len(part) > 0 && !events.IsNull(part) {
			m.made = append(m.made, part...)
			end = len(m.made)
		}
	}
	return m.made[start:end]
}

// compute gives a rule's text. With a problem, it gives the text at fault.
func (m *mapper) compute(r *rule) (text []byte, problem *events.Problem) {
	if len(r.from) == 0 {
		return r.constant, nil
	}
	text = m.gather(r)
	if r.OutOf != "" && events.MayBeNull(text) {
		text = nil
	}
	if r.OutOf != "" && len(text) > 0 {
		if text, problem = m.normalizer.percentage(r, text, m.values[r.outOf]); problem != nil {
			return text, problem
		}
	}
	for _, table := range r.Tables {
		value, ok := table.Find(text)
		if !ok && events.IsNull(text) {
			text = nil
			value, ok = table.Find(text)
		}
		switch {
		case ok:
			text = m.keep(value)
		case events.IsFailedFormula(text):
			return text, unreadable(events.FailedFormula)
		case r.Otherwise != nil:
			return m.keep(*r.Otherwise), nil
		case len(text) > 0 && !r.PassThrough:
			return text, &events.Problem{Cause: student.UnknownValue, What: "is unknown: it is not in " + table.Name}
		}
	}
	return text, nil
}

// gather joins a rule's inputs, or takes the first. A join that lacks a part is empty, so that it
// cannot name another fact.
func (m *mapper) gather(r *rule) []byte {
	start := len(m.made)
	for i, input := range r.from {
		value := m.take(input)
		isEmpty := len(value) == 0 || len(r.from) > 1 && r.isNull(value)
		switch {
		case r.First && isEmpty:
		case isEmpty:
			return nil
		case r.First, events.IsFailedFormula(value): // which a join would hide
			return value
		case i > 0:
			m.made = append(append(m.made, config.Joiner...), value...)
		default:
			m.made = append(m.made, value...)
		}
	}
	return m.made[start:]
}

// isNull reports whether one of a rule's inputs stands for no value.
func (r *rule) isNull(text []byte) bool {
	if mayBeCode := r.form == asText || r.form == asGrade || len(r.Tables) > 0; mayBeCode {
		return events.IsNull(text)
	}
	return events.MayBeNull(text)
}

// take gives an input's value, and tells the normalizer its kind.
func (m *mapper) take(input int) []byte {
	m.normalizer.isJSONNumber = m.kinds[input] == numberValue
	return m.values[input]
}

// awaitsGrade reports whether all that is wrong with a record is that its grade is not given yet, so
// that it states no fact. A message that has no such path at all is more likely mapped wrongly.
func (m *mapper) awaitsGrade(problem *events.Problem) bool {
	for _, r := range m.rules {
		if r.form == asGrade && problem.Cause == student.MissingField && problem.Field == m.Reader.Fields.Name(r.Field) {
			if slices.ContainsFunc(r.from, func(input int) bool { return m.kinds[input] != noValue }) {
				return true
			}
			problem.What += fmt.Sprintf(`; to skip such records, give the source unless: {%s: ""}`, r.From[0])
		}
	}
	return false
}

func (m *mapper) keep(text string) []byte {
	m.made = append(m.made, text...)
	return m.made[len(m.made)-len(text):]
}
