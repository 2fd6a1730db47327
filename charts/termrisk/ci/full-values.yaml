# Most values, for servers with no TLS or logins. secure-values.yaml adds those.
image: {repository: registry.example.edu/termrisk, tag: "0.1.0", pullPolicy: Always}
imagePullSecrets: [{name: registry}]
replicaCount: 3
config:
  namespace: full
  timezone: Europe/London
  census_days: 21
  terms:
    - {id: 2024-FA, starts: 2024-08-26}
    - {id: 2025-SP, starts: 2025-01-13, trigger: event}
    - {id: 2025-SU, starts: 2025-06-02, optional: true}
  grades:
    numeric: {min: 0, max: 4, pass: 1}
  attributes:
    first_generation: {type: boolean, domain: social}
    entry_marks: {type: number, domain: academic}
  flags: {capacity: 15%, per_group: true}
  retention: {years: 7}
  kafka:
    brokers: ["kafka-0.kafka:9092", "kafka-1.kafka:9092"]
    partitions: 2
    compression: zstd
    topics: {changes: advising.flags}
model: {path: /models/2025.json}
extraVolumes: [{name: models, persistentVolumeClaim: {claimName: models}}]
extraVolumeMounts: [{name: models, mountPath: /models, readOnly: true}]
service: {port: 80, annotations: {example.edu/team: advising}}
resources: {limits: {memory: 2Gi}}
readinessProbe: {periodSeconds: 10}
podDisruptionBudget: {maxUnavailable: 34%}
serviceMonitor: {enabled: true, interval: 1m, labels: {release: prometheus}}
prometheusRule: {enabled: true, labels: {release: prometheus}}
serviceAccountName: advising
priorityClassName: high
podAnnotations: {example.edu/data: students}
podLabels: {team: advising}
nodeSelector: {kubernetes.io/os: linux}
tolerations: [{key: dedicated, operator: Exists}]
topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: topology.kubernetes.io/zone
    whenUnsatisfiable: ScheduleAnyway
    labelSelector: {matchLabels: {team: advising}}
