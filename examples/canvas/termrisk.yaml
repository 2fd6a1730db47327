# Canvas Live Events, bridged from SQS or a webhook into Kafka. They carry neither a term nor the
# campus id, so both come from Canvas's provisioning report.
terms:
  - {id: 2024-FA, starts: 2024-08-26}
  - {id: 2025-SP, starts: 2025-01-13}
grades:
  numeric: {min: 0, max: 150, pass: 60}   # extra credit takes a score past 100
covariates: [gpa, pass_rate]
sources:
  - feed: grades
    topic: canvas.live-events
    file: live-events.jsonl
    where: {metadata.event_name: course_grade_change}
    unless: {body.current_score: null}   # nothing is graded yet
    fields:
      # metadata.user_id is whoever acted, often the teacher.
      student_id: {from: body.user_id, lookup: {file: users.csv, key: canvas_user_id, value: user_id}}
      term: {from: body.course_id, lookup: {file: courses.csv, key: canvas_course_id, value: term_id}}
      course: {from: body.course_id, lookup: {file: courses.csv, key: canvas_course_id, value: short_name}}
      grade: body.current_score   # final_score counts ungraded work as zero
      time: body.updated_at
      deleted: {from: body.workflow_state, values: {active: false, deleted: true}}
