apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "termrisk.metadata" . | nindent 2 }}
data:
  termrisk.yaml: |2
    {{- include "termrisk.config" . | nindent 4 }}
