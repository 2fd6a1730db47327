{{- with .Values.model.text }}
{{- if gt (len .) 1000000 }}{{ fail "model.text is too large for a ConfigMap: use model.path with extraVolumes" }}{{ end }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "termrisk.name" $ }}-model
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- include "termrisk.labels" $ | nindent 4 }}
data:
  {{ $.Values.model.key | quote }}: |
    {{- . | trim | nindent 4 }}
{{- end }}
