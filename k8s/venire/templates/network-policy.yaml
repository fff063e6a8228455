{{- with .Values.networkPolicy }}
{{- if .enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: venire-coordinator
  labels: {{- include "venire.labels" $ | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "venire.selector" $ | nindent 6 }}
  policyTypes: [Ingress{{ if .egress }}, Egress{{ end }}]
  ingress:
    {{- /* A rule with an empty list would admit everyone. */}}
    {{- with .members }}
    - ports: [{port: 7400}]
      from: {{ toJson . }}
    {{- end }}
    {{- with .monitoring }}
    - ports: [{port: 7401}]
      from: {{ toJson . }}
    {{- end }}
  {{- if .egress }}
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    {{- with .members }}
    - ports: [{port: 7411}]
      to: {{ toJson . }}
    {{- end }}
    {{- range .egress }}
    - {{ toJson . }}
    {{- end }}
  {{- end }}
{{- end }}
{{- end }}
