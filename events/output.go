package events

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"strconv"
	"time"

	"termrisk/internal/kafkaio"
	"termrisk/scoring"
	"termrisk/student"
)

// Score is a record of risk.scores.
type Score struct {
	Row     *student.Row
	Hazard  float64
	Flagged bool
}

// Scores encodes the scores of one run.
type Scores struct {
	term, model string
	shown       []scoring.Input
}

// NewScores returns the encoder of a term's scores. They show what the configuration offers a model,
// less the private attributes.
func NewScores(rules *student.Rules, term, model string) *Scores {
	s := &Scores{term: term, model: model}
	for _, in := range scoring.InputsOf(rules, rules.Covariates) {
		if at := rules.FindAttribute(in.Name); at < 0 || !rules.Attributes[at].Private() {
			s.shown = append(s.shown, in)
		}
	}
	return s
}

// Append appends a score's JSON.
func (s *Scores) Append(out []byte, score Score) []byte {
	row := score.Row
	o := openObject(out).text("student_id", row.Student).text("term", s.term)
	if row.Index == 0 {
		o = o.null("term_index")
	} else {
		o = o.integer("term_index", int64(row.Index))
	}
	o = openObject(o.text("group", row.Group).number("hazard", score.Hazard).boolean("flagged", score.Flagged).key("covariates"))
	for i := range s.shown {
		o = o.value(s.shown[i].Name, s.shown[i].Type, s.shown[i].Value(row))
	}
	return object(o.close()).text("model", s.model).close()
}

// AddReasons adds a flagged student's reasons to their score's JSON.
func AddReasons(score []byte, reasons []scoring.Reason) []byte {
	return object(score[:len(score)-1]).reasons(reasons).close()
}

// WithoutReasons returns the part of a score's JSON that its reasons follow from.
func WithoutReasons(score []byte) []byte {
	if bytes.HasSuffix(score, []byte("]}")) { // which spares most scores the search
		before, _, _ := bytes.Cut(score, []byte(`,"reasons":[`))
		return before
	}
	return bytes.TrimSuffix(score, []byte("}"))
}

func (o object) value(name string, valueType student.ValueType, v student.Value) object {
	switch {
	case v.Text != "":
		return o.text(name, v.Text)
	case valueType == student.Boolean && !v.Missing():
		return o.boolean(name, v.Number != 0)
	}
	return o.number(name, v.Number)
}

// Change is a record of risk.changes. Its numbers are NaN where there are none.
type Change struct {
	Student string
	scoring.Transition
	// Standing goes with the cause not_enrolled, and MergedInto with merged.
	Standing                          student.Standing
	MergedInto                        string
	Term, Group                       string
	Hazard, PreviousHazard, Threshold float64
	Reasons                           []scoring.Reason // none for a student off the roster
	Domains                           *scoring.DomainEffects
	Model, Run                        string
	Time                              string // RFC 3339
}

// Encode fills a message with the change, reusing its memory.
func (c *Change) Encode(m *kafkaio.Message, namespace string) {
	// The id is a digest, so that a header never carries a user's text.
	digest := sha256.Sum256([]byte(namespace + "\x00" + c.Student))
	id := hex.EncodeToString(digest[:12]) + "-" + strconv.FormatInt(c.To.Sequence, 10)
	verb := c.To.State.String()
	o := openObject(m.Value[:0]).text("id", id).text("student_id", c.Student).integer("sequence", c.To.Sequence).
		text("change", verb).text("cause", string(c.Cause))
	switch c.Cause {
	case scoring.NotEnrolled:
		o = o.text("status", string(c.Standing))
	case scoring.Merged:
		o = o.text("merged_into", c.MergedInto)
	}
	o = o.text("term", c.Term).text("group", c.Group).
		number("hazard", c.Hazard).number("previous_hazard", c.PreviousHazard).number("threshold", c.Threshold)
	m.Value = o.reasons(c.Reasons).domains(c.Domains).text("model", c.Model).text("run", c.Run).text("time", c.Time).close()
	m.Key = append(m.Key[:0], c.Student...)
	setCloudEvent(m, namespace, "termrisk.flag."+verb, id, c.Time)
}

func (o object) reasons(reasons []scoring.Reason) object {
	o = append(o.key("reasons"), '[')
	for i, reason := range reasons {
		if i > 0 {
			o = append(o, ',')
		}
		o = openObject(o).text("name", reason.Name).value("value", reason.Type, reason.Value).
			number("effect", reason.Effect).text("sentence", reason.Sentence).close()
	}
	return append(o, ']')
}

func (o object) domains(effects *scoring.DomainEffects) object {
	if effects == nil {
		return o.null("domains")
	}
	o = openObject(o.key("domains"))
	for i, domain := range student.Domains {
		o = o.number(string(domain), effects[i])
	}
	return o.close()
}

// setCloudEvent sets the headers of CloudEvents' binary mode, reusing their memory.
func setCloudEvent(m *kafkaio.Message, namespace, eventType, id, at string) {
	headers := [...][2]string{
		{"ce_specversion", "1.0"}, {"ce_id", id}, {"ce_source", "/termrisk/" + namespace},
		{"ce_type", eventType}, {"ce_time", at}, {"content-type", "application/json"},
	}
	if len(m.Headers) != len(headers) {
		m.Headers = make([]kafkaio.Header, len(headers))
	}
	for i, header := range headers {
		m.Headers[i].Key = header[0]
		m.Headers[i].Value = append(m.Headers[i].Value[:0], header[1]...)
	}
}

// FormatTime writes a time as output records do.
func FormatTime(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }

// RunStatus is what a record of risk.runs announces.
type RunStatus string

// The statuses.
const (
	Completed RunStatus = "completed"
	Held      RunStatus = "held"
	Measured  RunStatus = "measured" // the record is a scorecard
)

// Run is a record of risk.runs.
type Run struct {
	ID     string    `json:"id"`
	Term   string    `json:"term"`
	Status RunStatus `json:"status"`
	scoring.Tally
	Raised  int    `json:"raised"`
	Cleared int    `json:"cleared"`
	Model   string `json:"model"`
	Detail  string `json:"detail,omitempty"`
	Time    string `json:"time"`
}

// Encode fills a message with the run.
func (r *Run) Encode(m *kafkaio.Message, namespace string) {
	m.Key = []byte(r.Term)
	m.Value, _ = json.Marshal(r) // its numbers are finite
	setCloudEvent(m, namespace, "termrisk.run."+string(r.Status), r.ID, r.Time)
}

// Reject is a record of risk.rejects.
type Reject struct {
	Topic     string        `json:"topic"`
	TopicID   string        `json:"topic_id"`
	Partition int32         `json:"partition"`
	Offset    int64         `json:"offset"`
	Cause     student.Cause `json:"cause"`
	Error     string        `json:"error"`
}

// Encode fills a message with the reject, reusing its memory. Its key keeps a partition's rejects in order.
func (r *Reject) Encode(m *kafkaio.Message) {
	m.Key = strconv.AppendInt(append(append(m.Key[:0], r.Topic...), '/'), int64(r.Partition), 10)
	m.Value = openObject(m.Value[:0]).text("topic", r.Topic).text("topic_id", r.TopicID).integer("partition", int64(r.Partition)).
		integer("offset", r.Offset).text("cause", string(r.Cause)).text("error", r.Error).close()
}
