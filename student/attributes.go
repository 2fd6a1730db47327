package student

// hasAttribute reports whether the record carries any attribute, given the field of the first.
func (r *RecordReader) hasAttribute(first Field) bool {
	for i := range r.rules.Attributes {
		if r.Has(first + Field(i)) {
			return true
		}
	}
	return false
}

// readAttributes makes a fact of each attribute that the record carries, or of all.
func readAttributes(r *RecordReader, kind Kind, first Field, all bool) {
	for i, attribute := range r.rules.Attributes {
		if field := first + Field(i); all || r.Has(field) {
			readAttribute(r, kind, field, attribute)
		}
	}
}

func readAttribute(r *RecordReader, kind Kind, field Field, attribute Attribute) {
	fact := r.add(kind)
	fact.Subject = r.names.Intern([]byte(attribute.Name))
	if r.retracts() {
		return
	}
	fact.Text = r.name(field)
	if _, ok := attribute.Read(r.names.Text(fact.Text)); !ok {
		r.Fail(UnknownValue, field, "is not a "+string(attribute.Type))
	}
}

// describe fills in the group and the attributes. They carry on from earlier terms, and where no
// enrolment record gives one, the student table does.
func (h *History) describe(row *Row, spec rowSpec) {
	soFar := h.terms[:row.at+1]
	table := []termFacts{h.termless}
	row.Group = h.carried(soFar, KindGroup, "", spec)
	if row.Group == "" {
		row.Group = h.carried(table, KindDetail, groupField.Name, spec)
	}
	if len(h.rules.Attributes) == 0 {
		return
	}
	row.Attributes = make([]Value, len(h.rules.Attributes))
	for i, attribute := range h.rules.Attributes {
		text := h.carried(soFar, KindAttribute, attribute.Name, spec)
		if text == "" {
			text = h.carried(table, KindDetail, attribute.Name, spec)
		}
		row.Attributes[i] = NoValue()
		if text != "" {
			row.Attributes[i], _ = attribute.Read(text) // missing if its type has changed since
		}
	}
}

// carried returns a field's value in the latest of some terms that has one. Among the sessions of the
// last term, which is the row's own, the first counts. If no version was known yet, as for a student who
// registered late, it returns the first that followed by the census. One that came later may have been filled
// in because the student left.
func (h *History) carried(terms []termFacts, kind Kind, name string, spec rowSpec) string {
	var first, found *Fact
	anyKnown := false
	for at := len(terms) - 1; at >= 0 && found == nil; at-- {
		for facts := range bySession(terms[at].of(kind)) {
			versions := h.versionsOf(facts, name)
			if v := spec.known.pick(versions); v != nil {
				anyKnown = true
				if hasValue(v) && (found == nil || at < len(terms)-1) {
					found = v
				}
			} else if i := firstDated(versions, hasValue); i >= 0 && (first == nil || versions[i].Time < first.Time) {
				first = &versions[i]
			}
		}
	}
	if found != nil {
		return h.names.Text(found.Text)
	}
	if anyKnown || first == nil || first.Time > h.rules.Calendar.firstCensus(h.periods[spec.period].Term).UnixNano() {
		return ""
	}
	return h.names.Text(first.Text)
}

func (h *History) versionsOf(facts []Fact, subject string) []Fact {
	for len(facts) > 0 && h.names.Text(facts[0].Subject) != subject {
		facts = facts[1:]
	}
	n := 0
	for n < len(facts) && facts[n].Subject == facts[0].Subject {
		n++
	}
	return facts[:n]
}
