{{- if .Values.prometheusRule.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "termrisk.metadata" . | nindent 2 }}
    {{- with .Values.prometheusRule.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  {{- $thisRelease := printf "job=%q, namespace=%q" (include "termrisk.name" .) .Release.Namespace }}
  {{- .Files.Get "files/alerts.yaml" | replace `job="termrisk"` $thisRelease | fromYaml | toYaml | nindent 2 }}
{{- end }}
