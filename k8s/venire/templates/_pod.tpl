{{/* What the coordinator's pod and the migration's have in common. */}}

{{- define "venire.selector" -}}
app.kubernetes.io/name: venire
app.kubernetes.io/component: coordinator
{{- end }}

{{- define "venire.labels" -}}
app.kubernetes.io/part-of: venire
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "venire.pod" -}}
automountServiceAccountToken: false
enableServiceLinks: false
securityContext: {{- toYaml .Values.podSecurityContext | nindent 2 }}
{{- range $key, $value := pick .Values "imagePullSecrets" "serviceAccountName" "priorityClassName" "nodeSelector" "tolerations" }}
{{- if $value }}
{{ $key }}: {{ toJson $value }}
{{- end }}
{{- end }}
{{- end }}

{{- define "venire.container" -}}
image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
imagePullPolicy: {{ .Values.image.pullPolicy }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{- define "venire.store" -}}
{{- with .Values.store.postgres }}
{{- if .secret -}}
- name: VENIRE_STORE
  valueFrom:
    secretKeyRef: {name: {{ quote .secret }}, key: {{ quote .urlKey }}}
{{- if .passwordKey }}
- name: PGPASSWORD
  valueFrom:
    secretKeyRef: {name: {{ quote .secret }}, key: {{ quote .passwordKey }}}
{{- end }}
{{- else -}}
- {name: VENIRE_STORE, value: /var/lib/venire/venire.db}
{{- end }}
{{- end }}
{{- end }}

{{/* Takes a prefix and a table, and gives a variable for each key in it. */}}
{{- define "venire.variables" -}}
{{- $prefix := first . }}
{{- range $key, $value := last . }}
{{- $name := print $prefix (upper $key) }}
{{- if kindIs "map" $value }}
{{- include "venire.variables" (list (print $name "__") $value) }}
{{- else }}
- {name: {{ quote $name }}, value: {{ kindIs "string" $value | ternary $value (toJson $value) | quote }}}
{{- end }}
{{- end }}
{{- end }}

{{- define "venire.claim" -}}
accessModes: [ReadWriteOnce]
resources:
  requests: {storage: {{ quote .size }}}
{{- with .storageClass }}
storageClassName: {{ quote . }}
{{- end }}
{{- end }}
