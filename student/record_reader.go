package student

// RecordReader checks the records of one feed and turns them into facts. A feed's read function is
// written with its methods. It is not safe for concurrent use.
type RecordReader struct {
	FieldReader
	read  func(*RecordReader)
	rules *Rules
	names *Names
	dates LikelyDates

	lastNames [16]Name // by Field, as one often has the same text as in the record before
	shared    Fact     // what all the record's facts have
	facts     []Fact
}

// NewRecordReader returns a reader that interns texts in names.
func NewRecordReader(feed Feed, rules *Rules, names *Names) *RecordReader {
	return &RecordReader{read: feeds[feed].read, rules: rules, names: names, dates: rules.Calendar.LikelyDates()}
}

// Read returns what a record says about its student, or the first thing wrong with it. The caller
// reads the record's time. The facts are valid until the next call.
func (r *RecordReader) Read(record Record, unixNanos int64, undated bool) ([]Fact, *Fault) {
	r.Start(record)
	r.facts = r.facts[:0]
	r.shared = Fact{Time: unixNanos, Undated: undated}

	r.Require(FieldStudentID)
	r.Text(FieldStudentID)
	if r.Has(FieldDeleted) && r.Boolean(FieldDeleted) {
		r.shared.Code = Retracted
	}
	r.read(r)
	if r.fault != nil {
		return nil, r.fault
	}
	return r.facts, nil
}

// readTerm gives the record's term to the facts that are added from now on.
func (r *RecordReader) readTerm() { r.shared.Term = r.Term(r.rules.Calendar) }

// add starts a fact with what all the record's facts share.
func (r *RecordReader) add(kind Kind) *Fact {
	r.facts = append(r.facts, r.shared)
	fact := &r.facts[len(r.facts)-1]
	fact.Kind = kind
	return fact
}

// retracts reports whether the record takes facts back. It then says which, and gives no values.
func (r *RecordReader) retracts() bool { return r.shared.Code == Retracted }

// name reads a text and interns it.
func (r *RecordReader) name(field Field) Name {
	last := &r.lastNames[min(int(field), len(r.lastNames)-1)]
	if int(*last) >= r.names.Len() || r.names.Text(*last) != string(r.record[field]) {
		*last = r.names.Intern(r.Text(field))
	}
	return *last
}
