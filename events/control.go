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
	Back    bool   `json:"back,omitempty"` // to a term before the open one
	Student string `json:"student_id,omitempty"`
}

// Marshal returns the record.
func (c Control) Marshal() []byte {
	value, _ := json.Marshal(c) // plain data cannot fail
	return value
}

// A control record is read as a feed's would be, with fields of its own.
const (
	actionField = student.FieldDeleted + 1 + iota
	forceField
	backField
)

var (
	controlFields = &Fields{
		All: []student.Field{student.FieldStudentID, student.FieldTerm, actionField, forceField, backField},
		specs: []student.FieldSpec{
			student.FieldStudentID: {Name: "student_id"},
			student.FieldTerm:      {Name: "term"},
			actionField:            {Name: "action"},
			forceField:             {Name: "force"},
			backField:              {Name: "back"},
		},
	}
	actionWords = []string{"", string(OpenTerm), string(Erase), string(LiftErasure)}
)

// ReadControl checks a control record.
func ReadControl(value []byte, rules *student.Rules) (Control, *Problem) {
	record := controlFields.NewRecord()
	if problem := new(JSONParser).Parse(value, controlFields, record); problem != nil {
		return Control{}, problem
	}
	var r student.FieldReader
	r.Start(record)
	c := Control{Action: Action(actionWords[r.Word(actionField, actionWords)])}
	if c.Action == OpenTerm {
		c.Force = r.Has(forceField) && r.Boolean(forceField)
		c.Back = r.Has(backField) && r.Boolean(backField)
		c.Term = readRequiredTerm(&r, rules.Calendar)
	} else {
		r.Require(student.FieldStudentID)
		c.Student = string(r.Text(student.FieldStudentID))
	}
	if fault := r.Fault(); fault != nil {
		return c, controlFields.problem(fault, record)
	}
	return c, nil
}

// readRequiredTerm returns the declared id of a term that must have a boundary.
func readRequiredTerm(r *student.FieldReader, calendar *student.Calendar) string {
	name := r.Term(calendar)
	if r.Fault() != nil {
		return ""
	}
	position := calendar.TermOf(name)
	if name != student.TermName(position) {
		r.Fail(student.OutOfRange, student.FieldTerm, "is a session, so it has no boundary")
	}
	term := calendar.Terms[position]
	if term.Optional {
		r.Fail(student.OutOfRange, student.FieldTerm, "is optional, so it has no boundary")
	}
	return term.ID
}
