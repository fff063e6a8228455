{{- range $member := concat .Values.voters .Values.endpoints }}
{{- $script := has $member $.Values.voters | ternary "reviewer.py" "" }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ quote $member }}
spec:
  replicas: {{ $.Values.replicas }}
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  selector:
    matchLabels: {app.kubernetes.io/name: venire-agents, venire/member: {{ quote $member }}}
  template: {{- include "agents.pod" (dict "member" $member "image" $.Values.image "script" $script) | nindent 4 }}
{{- end }}
