package student

// describe fills in the group and the attributes, which carry on from earlier terms.
func (h *History) describe(row *Row, known asOf) {
	row.Group = h.carried(row.at, KindGroup, "", known)
	if len(h.rules.Attributes) == 0 {
		return
	}
	row.Attributes = make([]Value, len(h.rules.Attributes))
	for i, attribute := range h.rules.Attributes {
		row.Attributes[i] = NoValue()
		if text := h.carried(row.at, KindAttribute, attribute.Name, known); text != "" {
			row.Attributes[i], _ = attribute.Read(text) // missing if its type has changed since
		}
	}
}

// carried returns a field's value in the latest term, up to terms[at], that has one. If no version
// was known yet, as for a student who registered late, it returns the first that followed.
func (h *History) carried(at int, kind Kind, name string, known asOf) string {
	var first *Fact
	anyKnown := false
	for ; at >= 0; at-- {
		versions := h.versionsOf(h.terms[at].of(kind), name)
		if v := known.pick(versions); v != nil {
			if v.Code != Retracted {
				return h.names.Text(v.Text)
			}
			anyKnown = true
		} else if i := firstDated(versions, hasValue); i >= 0 && (first == nil || versions[i].Time < first.Time) {
			first = &versions[i]
		}
	}
	if anyKnown || first == nil {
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
