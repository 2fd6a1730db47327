# Moodle's attendance activity: the table mdl_attendance_log through Debezium. A log row points at
# its student, session and status, so those tables are exported beside this file.
timezone: Europe/London
terms:
  - {id: 2024-FA, starts: 2024-08-26}
  - {id: 2025-SP, starts: 2025-01-13}
covariates: [attendance]
sources:
  - feed: attendance
    topic: moodle.moodle.mdl_attendance_log
    file: mdl_attendance_log.jsonl
    envelope: debezium
    fields:
      student_id: {from: studentid, lookup: {file: mdl_user.csv, key: id, value: idnumber}}
      # The class's own date decides the term. timetaken is when the register was filled in.
      term: {from: sessionid, lookup: {file: mdl_attendance_sessions.csv, key: id, value: sessdate}, by_date: true}
      meeting: sessionid
      status:
        from: statusid
        lookup: {file: mdl_attendance_statuses.csv, key: id, value: acronym}
        values: {P: present, L: late, E: excused, A: absent}
      time: timetaken
