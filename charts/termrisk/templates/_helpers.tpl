{{- define "termrisk.name" -}}
{{- $name := ternary .Release.Name (printf "%s-termrisk" .Release.Name) (contains "termrisk" .Release.Name) -}}
{{- .Values.fullnameOverride | default $name | trunc 57 | trimSuffix "-" -}}
{{- end }}

{{- define "termrisk.selector" -}}
app.kubernetes.io/name: termrisk
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "termrisk.labels" -}}
{{ include "termrisk.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" }}
{{- end }}

{{/* It ends with the labels, so that more can follow. */}}
{{- define "termrisk.metadata" -}}
name: {{ include "termrisk.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "termrisk.labels" . | nindent 2 }}
{{- end }}

{{/* The text of termrisk.yaml. */}}
{{- define "termrisk.config" -}}
{{- $config := .Values.config | default dict -}}
{{- if .Values.configText -}}
  {{- if or $config.terms $config.namespace }}{{ fail "set config or configText, not both" }}{{ end -}}
  {{- $config = fromYaml .Values.configText -}}
  {{- with $config.Error }}{{ fail (print "configText: " .) }}{{ end -}}
{{- else if not $config.terms -}}
  {{- /* On real topics, a placeholder calendar would reject every record. */ -}}
  {{- if or $config.namespace $config.sources (dig "kafka" "topics" "" $config) }}{{ fail "config.terms is missing" }}{{ end -}}
  {{- $config = merge (dict "namespace" "example" "terms" (list (dict "id" "example" "starts" "2000-01-01" "trigger" "event"))) (omit $config "terms") -}}
{{- end -}}
{{- $console := toJson $config.console -}}
{{- if or (regexMatch `"password":|"rediss?://[^"@]*:[^"]*@` (toJson $config)) (regexMatch `"(token|secret)":` $console) -}}
  {{- fail "the configuration goes into a ConfigMap, so it may hold no password or token: use existingSecrets, env or secretFiles" -}}
{{- end -}}
{{- .Values.configText | default (toYaml $config) -}}
{{- end }}

{{/* The argument of --model, or nothing. */}}
{{- define "termrisk.modelPath" -}}
{{- $model := .Values.model -}}
{{- if gt (len (compact (list $model.text $model.existingConfigMap $model.path))) 1 -}}
  {{- fail "set at most one of model.text, model.existingConfigMap and model.path" -}}
{{- else if or $model.text $model.existingConfigMap -}}
  /etc/termrisk-model/{{ $model.key }}
{{- else -}}
  {{ $model.path }}
{{- end -}}
{{- end }}
