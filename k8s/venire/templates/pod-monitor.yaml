{{- if .Values.podMonitor.enabled }}
{{- $members := dict "matchExpressions" (list (dict "key" "venire/member" "operator" "Exists")) }}
{{- $coordinator := dict "matchLabels" (include "venire.selector" . | fromYaml) }}
{{- range $name, $selector := dict "coordinator" $coordinator "members" $members }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: venire-{{ $name }}
  labels: {{- merge (include "venire.labels" $ | fromYaml) $.Values.podMonitor.labels | toYaml | nindent 4 }}
spec:
  selector: {{ toJson $selector }}
  {{- if eq $name "members" }}
  namespaceSelector: {any: true}
  {{- end }}
  podMetricsEndpoints:
    - {port: venire-health, path: /metrics, interval: {{ quote $.Values.podMonitor.interval }}}
{{- end }}
{{- end }}
