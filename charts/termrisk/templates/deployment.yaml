{{- $modelConfigMap := .Values.model.existingConfigMap | default (and .Values.model.text (print (include "termrisk.name" .) "-model")) -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "termrisk.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicaCount }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1} # a bad configuration never stops a working replica
  selector:
    matchLabels:
      {{- include "termrisk.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "termrisk.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      annotations:
        checksum/config: {{ print (include "termrisk.config" .) .Values.model.text | sha256sum | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # they would add TERMRISK_* variables
      securityContext:
        {{- toYaml .Values.podSecurityContext | nindent 8 }}
      {{- range $key := list "imagePullSecrets" "serviceAccountName" "priorityClassName" "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" }}
      {{- with get $.Values $key }}
      {{- dict $key . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      {{- if not .Values.affinity }}
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    {{- include "termrisk.selector" . | nindent 20 }}
      {{- end }}
      containers:
        - name: termrisk
          image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - serve
            - --config=/etc/termrisk/termrisk.yaml
            {{- with include "termrisk.modelPath" . }}
            - {{ print "--model=" . | quote }}
            {{- end }}
          env:
            - {name: TERMRISK_HTTP_LISTEN, value: ":8080"}
            {{- with .Values.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          {{- with .Values.existingSecrets }}
          envFrom:
            {{- range . }}
            - secretRef: {name: {{ quote . }}}
            {{- end }}
          {{- end }}
          ports:
            - {name: http, containerPort: 8080}
          {{- range $probe, $path := dict "startupProbe" "/healthz" "livenessProbe" "/healthz" "readinessProbe" "/readyz" }}
          {{ $probe }}:
            {{- merge (dict "httpGet" (dict "path" $path "port" "http")) (get $.Values $probe | default dict) | toYaml | nindent 12 }}
          {{- end }}
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            {{- toYaml .Values.securityContext | nindent 12 }}
          volumeMounts:
            - {name: config, mountPath: /etc/termrisk, readOnly: true}
            {{- if $modelConfigMap }}
            - {name: model, mountPath: /etc/termrisk-model, readOnly: true}
            {{- end }}
            {{- range $name, $_ := .Values.secretFiles }}
            - {name: secret-{{ $name }}, mountPath: /etc/termrisk-secrets/{{ $name }}, readOnly: true}
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: config
          projected:
            sources:
              - configMap: {name: {{ include "termrisk.name" . | quote }}}
              {{- with .Values.configFilesSecret }}
              - secret: {name: {{ quote . }}}
              {{- end }}
        {{- with $modelConfigMap }}
        - name: model
          configMap: {name: {{ quote . }}}
        {{- end }}
        {{- range $name, $secret := .Values.secretFiles }}
        - name: secret-{{ $name }}
          secret: {secretName: {{ quote $secret }}, defaultMode: 288} # 0440
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
