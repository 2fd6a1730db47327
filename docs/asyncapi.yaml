asyncapi: 3.0.0
info:
  title: termrisk
  version: "1"
  description: The topics that termrisk reads and writes. events.md explains them.
  license: {name: Apache-2.0}
defaultContentType: application/json
channels:
  enrolment:
    address: "{namespace}.enrolment"
    parameters: {namespace: {$ref: "#/components/parameters/namespace"}}
    messages:
      record:
        payload: {$ref: schemas/enrolment.json}
  grades:
    address: "{namespace}.grades"
    parameters: {namespace: {$ref: "#/components/parameters/namespace"}}
    messages:
      record:
        payload: {$ref: schemas/grades.json}
  attendance:
    address: "{namespace}.attendance"
    parameters: {namespace: {$ref: "#/components/parameters/namespace"}}
    messages:
      record:
        payload: {$ref: schemas/attendance.json}
  fees:
    address: "{namespace}.fees"
    parameters: {namespace: {$ref: "#/components/parameters/namespace"}}
    messages:
      record:
        payload: {$ref: schemas/fees.json}
  students:
    address: "{namespace}.students"
    description: Optional. It is read if it exists.
    parameters: {namespace: {$ref: "#/components/parameters/namespace"}}
    messages:
      record:
        payload: {$ref: schemas/students.json}
  control:
    address: "{namespace}.control"
    parameters: {namespace: {$ref: "#/components/parameters/namespace"}}
    messages:
      record:
        payload: {$ref: schemas/control.json}
  changes:
    address: "{namespace}.risk.changes"
    parameters: {namespace: {$ref: "#/components/parameters/namespace"}}
    messages:
      record:
        payload: {$ref: schemas/risk.changes.json}
        headers: {$ref: "#/components/schemas/cloudEventHeaders"}
        bindings: {kafka: {key: {type: string, description: The student_id.}}}
  scores:
    address: "{namespace}.risk.scores"
    parameters: {namespace: {$ref: "#/components/parameters/namespace"}}
    messages:
      record:
        payload: {$ref: schemas/risk.scores.json}
        bindings: {kafka: {key: {type: string, description: The student_id.}}}
  runs:
    address: "{namespace}.risk.runs"
    parameters: {namespace: {$ref: "#/components/parameters/namespace"}}
    messages:
      record:
        payload: {$ref: schemas/risk.runs.json}
        headers: {$ref: "#/components/schemas/cloudEventHeaders"}
        bindings: {kafka: {key: {type: string, description: The term.}}}
  rejects:
    address: "{namespace}.risk.rejects"
    parameters: {namespace: {$ref: "#/components/parameters/namespace"}}
    messages:
      record:
        payload: {$ref: schemas/risk.rejects.json}
        bindings: {kafka: {key: {type: string, description: The record's topic and partition.}}}
operations:
  enrolment: {action: receive, channel: {$ref: "#/channels/enrolment"}}
  grades: {action: receive, channel: {$ref: "#/channels/grades"}}
  attendance: {action: receive, channel: {$ref: "#/channels/attendance"}}
  fees: {action: receive, channel: {$ref: "#/channels/fees"}}
  students: {action: receive, channel: {$ref: "#/channels/students"}}
  control: {action: receive, channel: {$ref: "#/channels/control"}}
  changes: {action: send, channel: {$ref: "#/channels/changes"}}
  scores: {action: send, channel: {$ref: "#/channels/scores"}}
  runs: {action: send, channel: {$ref: "#/channels/runs"}}
  rejects: {action: send, channel: {$ref: "#/channels/rejects"}}
components:
  parameters:
    namespace: {description: From the configuration., default: campus}
  schemas:
    cloudEventHeaders:
      type: object
      required: [ce_specversion, ce_id, ce_source, ce_type, ce_time, content-type]
      properties:
        ce_specversion: {const: "1.0"}
        ce_id: {type: string, description: The record's id.}
        ce_source: {type: string, pattern: ^/termrisk/}
        ce_type: {enum: [termrisk.flag.raised, termrisk.flag.cleared, termrisk.run.completed, termrisk.run.held, termrisk.run.measured]}
        ce_time: {type: string, format: date-time}
        content-type: {const: application/json}
