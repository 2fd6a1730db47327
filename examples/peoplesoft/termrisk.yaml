# PeopleSoft Campus Solutions through Debezium, with Kafka Connect's schemas or Avro.
timezone: America/Los_Angeles
terms:
  - {id: 2024-FA, starts: 2024-08-26}
  - {id: 2025-SP, starts: 2025-01-13}
fees: {apply_credits: true}   # aid and waivers post as credits
covariates: [gpa, credits, months_in_arrears]
sources:
  - feed: grades
    topic: cs.SYSADM.PS_STDNT_ENRL
    file: PS_STDNT_ENRL.jsonl
    envelope: debezium
    where: {STDNT_ENRL_STATUS: E}   # waitlisted and dropped rows stay in the table
    unless: {CRSE_GRADE_OFF: ""}    # PeopleSoft's empty text is one space
    fields:
      student_id: EMPLID
      term: {from: STRM, values: {2248: 2024-FA, 2252: 2025-SP}}
      course: [STRM, CLASS_NBR]
      grade: CRSE_GRADE_OFF
      credits: UNT_TAKEN
  - feed: fees
    topic: cs.SYSADM.PS_ITEM_SF
    file: PS_ITEM_SF.jsonl
    envelope: debezium
    where: {SA_ID_TYPE: P}   # a person, not an organisation
    fields:
      student_id: COMMON_ID
      invoice: ITEM_NBR
      due_date: {first_of: [DUE_DT, ITEM_EFFECTIVE_DT]}   # a credit has no due date
      outstanding: ITEM_BALANCE
