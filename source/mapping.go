package source

import (
	"bytes"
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

	takesAnyText bool
	isCourse     bool
	mayBeUnknown bool // it is an id, a group or an attribute, where #N/A is empty
	keepsNulls   bool // it is a course of attendance, without which totals would stand for the whole term
}

type condition struct {
	input  int
	values [][]byte
	wanted bool
}

func (c *condition) lists(value []byte) bool {
	return slices.ContainsFunc(c.values, func(listed []byte) bool {
		if len(listed) == 0 {
			return len(value) == 0 || events.IsNull(value) && !events.IsFailedFormula(value)
		}
		return bytes.EqualFold(listed, value) || bytes.Equal(listed, withoutZeroFraction(value))
	})
}

// withoutZeroFraction turns 1.0 into 1. A data frame writes whole numbers so in any column that has a gap.
func withoutZeroFraction(value []byte) []byte {
	if whole, hasPoint := bytes.CutSuffix(bytes.TrimRight(value, "0"), []byte(".")); hasPoint && len(whole) > 0 && len(value) > len(whole)+1 {
		return whole
	}
	return value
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
		r.takesAnyText = fields.TakesAnyText(r.Field)
		r.isCourse = spec.Name == "course" && spec.Identifies
		r.mayBeUnknown = r.form == asID || r.takesAnyText && !spec.Identifies || cfg.Rules.FindAttribute(spec.Name) >= 0
		r.keepsNulls = r.isCourse && s.Feed == student.Attendance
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
		normalizer: normalizer{locale: locale, calendar: m.config.Rules.Calendar, scale: &m.config.Rules.Scale, wallClock: m.Envelope == config.Debezium},
	}
}

// fill makes the record from the values. Of a delete, only the fields that identify the fact must make sense.
func (m *mapper) fill(isDelete bool) *events.Problem {
	m.made, m.normalizer.made = m.made[:0], m.normalizer.made[:0]
	m.Record[student.FieldDeleted] = nil // which a cleared grade sets without a rule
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
		switch {
		case problem != nil, len(text) == 0:
		case text[0] == '#' && r.form != asGrade && r.isFailedFormula(text): // a grade is the scale's to judge
			problem = unreadable(events.FailedFormula)
		case r.takesAnyText && !endsInDigit(text), r.names && hasTotalAmongWords(text):
			text, problem = m.screen(r, text, isDelete)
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
		if text := m.Record[field]; len(text) > 0 {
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
	if r.OutOf != "" && events.MayBeNull(text) && !r.isFailedFormula(text) {
		text = nil
	}
	if r.OutOf != "" && len(text) > 0 {
		if text, problem = m.normalizer.percentage(r, text, m.values[r.outOf]); problem != nil {
			return text, problem
		}
	}
	for _, table := range r.Tables {
		value, ok := table.Find(text)
		if !ok {
			value, ok = table.Find(withoutZeroFraction(text))
		}
		isNull := !ok && r.isNull(text)
		if isNull {
			value, ok = table.Find(nil)
		}
		switch {
		case ok:
			text = m.keep(value)
		case r.isFailedFormula(text):
			return text, unreadable(events.FailedFormula)
		case r.Otherwise != nil:
			return m.keep(*r.Otherwise), nil
		case r.PassThrough:
		case isNull:
			text = nil
		case len(text) > 0:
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

// take gives an input's value, and tells the normalizer its kind.
func (m *mapper) take(input int) []byte {
	m.normalizer.isJSONNumber = m.kinds[input] == numberValue
	return m.values[input]
}

func (m *mapper) keep(text string) []byte {
	m.made = append(m.made, text...)
	return m.made[len(m.made)-len(text):]
}
