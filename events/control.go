package events

import (
	"encoding/json"

	"termrisk/student"
)

// Action is what a control record asks for.
type Action string

// The actions.
const (
	OpenTerm    Action = "open_term"
	Erase       Action = "erase"
	LiftErasure Action = "lift_erasure"
)

// Control is a record of the control topic.
type Control struct {
	Action  Action `json:"action"`
	Term    string `json:"term,omitempty"`
	Force   bool   `json:"force,omitempty"`
	Student string `json:"student_id,omitempty"`
}

// Marshal returns the record.
func (c Control) Marshal() []byte {
	value, _ := json.Marshal(c) // plain data cannot fail
	return value
}

// A control record is read as a feed's would be, with its own fields in the place of attributes.
const (
	actionField = FirstAttribute + iota
	forceField
)

var (
	controlFields = &Fields{All: []Field{StudentID, Term, actionField, forceField}, names: append(fieldNames[:], "action", "force")}
	actionWords   = []string{"", string(OpenTerm), string(Erase), string(LiftErasure)}
)

// ReadControl checks a control record.
func ReadControl(value []byte, rules *student.Rules) (Control, *Problem) {
	r := &Reader{Fields: controlFields, rules: rules, record: controlFields.NewRecord()}
	if problem := new(JSONParser).Parse(value, r.Fields, r.record); problem != nil {
		return Control{}, problem
	}
	c := Control{Action: Action(actionWords[r.word(actionField, actionWords)])}
	if c.Action != OpenTerm {
		r.require(StudentID)
		c.Student = string(r.text(StudentID))
		return c, r.problem
	}
	c.Force = r.has(forceField) && r.boolean(forceField)
	if name := r.term(); r.problem == nil {
		term := rules.Calendar.Terms[name-student.TermName(0)]
		if c.Term = term.ID; term.Optional {
			r.fail(OutOfRange, Term, "is optional, so it has no boundary")
		}
	}
	return c, r.problem
}
