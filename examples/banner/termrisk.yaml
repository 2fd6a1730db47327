# Banner's tables through Debezium's Oracle connector, with Kafka Connect's schemas on or off.
timezone: America/New_York
terms:   # Banner's own codes, which are never parsed
  - {id: "202510", starts: 2024-08-26}
  - {id: "202520", starts: 2025-01-13}
grades:
  preset: us
  letters: {WF: 0, CR: {pass: true}}
covariates: [gpa, credits]
sources:
  - feed: enrolment
    topic: banner.SATURN.SFBETRM
    file: SFBETRM.jsonl
    envelope: debezium
    fields:
      student_id: {from: SFBETRM_PIDM, lookup: &spriden {file: SPRIDEN.csv, key: SPRIDEN_PIDM, value: SPRIDEN_ID}}
      term: SFBETRM_TERM_CODE
      status: {from: SFBETRM_ESTS_CODE, values: {EL: enrolled, WD: withdrawn}}   # the college's codes are in STVESTS
  - feed: grades
    topic: banner.SATURN.SHRTCKG
    file: SHRTCKG.jsonl
    envelope: debezium
    fields:
      student_id: {from: SHRTCKG_PIDM, lookup: *spriden}
      term: SHRTCKG_TERM_CODE
      # A grade change is a new row for the same sequence number, and so a later version of one fact.
      course: [SHRTCKG_TERM_CODE, SHRTCKG_TCKN_SEQ_NO]
      grade: SHRTCKG_GRDE_CODE_FINAL
      credits: {from: SHRTCKG_CREDIT_HOURS, base64_scale: 3}
      time: SHRTCKG_FINAL_GRDE_CHG_DATE   # dates a snapshot's rows; a change has its commit's time
