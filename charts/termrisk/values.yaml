image:
  repository: termrisk # build it from the Dockerfile
  tag: "" # by default the chart's appVersion
  pullPolicy: IfNotPresent
imagePullSecrets: []

# All replicas ingest, and one at a time scores.
replicaCount: 2

# termrisk.yaml, as values; any key passes through. Until it has terms, the chart runs a placeholder
# calendar in the namespace "example". The chart sets http.listen itself.
config:
  kafka:
    brokers: ["kafka:9092"]
  redis:
    url: redis://redis:6379/0
# Or the file itself, which then replaces config: --set-file configText=termrisk.yaml
configText: ""
# A secret whose keys appear as files beside termrisk.yaml: the lookup tables and aliases that it names.
configFilesSecret: ""

# At most one of text, existingConfigMap and path. With none, the service keeps the last model that it had.
model:
  text: "" # --set-file model.text=model.json
  existingConfigMap: ""
  key: model.json # in that ConfigMap
  path: "" # in one of extraVolumes, for a model over 1 MiB

# Names of secrets whose keys are TERMRISK_* variables, such as TERMRISK_REDIS_PASSWORD.
existingSecrets: []
# NAME: secret. Each is mounted at /etc/termrisk-secrets/NAME/.
secretFiles: {}
# More variables, as in a container's env.
env: []
extraVolumes: []
extraVolumeMounts: []

service:
  type: ClusterIP
  port: 8080
  annotations: {}

# No CPU limit, so that a boundary can use what the node has spare.
resources:
  requests: {cpu: 250m, memory: 512Mi}
  limits: {memory: 2Gi}

# Timings only; the chart supplies the routes.
startupProbe: {periodSeconds: 2, failureThreshold: 90}
livenessProbe: {periodSeconds: 20, timeoutSeconds: 5, failureThreshold: 3}
readinessProbe: {periodSeconds: 5, timeoutSeconds: 3, failureThreshold: 3}

podDisruptionBudget:
  enabled: true
  maxUnavailable: 1

# These two need the Prometheus Operator. Their labels are what your Prometheus selects on.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
prometheusRule:
  enabled: false
  labels: {}

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  seccompProfile: {type: RuntimeDefault}
securityContext:
  readOnlyRootFilesystem: true
  allowPrivilegeEscalation: false
  capabilities: {drop: [ALL]}

fullnameOverride: ""
serviceAccountName: ""
priorityClassName: ""
podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
# By default replicas prefer different nodes.
affinity: {}
topologySpreadConstraints: []
