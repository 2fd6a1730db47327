# Frappe Education's Fees documents, sent by a bridge as CloudEvents in either mode.
timezone: Asia/Kolkata
terms:
  - {id: 2024-FA, starts: 2024-08-26}
  - {id: 2025-SP, starts: 2025-01-13}
fees: {floor: 500, grace_days: 15}
covariates: [months_in_arrears]
sources:
  - feed: fees
    topic: frappe.fees
    file: fees.jsonl
    envelope: cloudevents
    unless: {docstatus: 0}   # a draft
    fields:
      student_id: student
      invoice: name
      due_date: due_date
      outstanding: outstanding_amount
      deleted: {from: docstatus, values: {1: false, 2: true}}   # a cancelled fee keeps its amount
