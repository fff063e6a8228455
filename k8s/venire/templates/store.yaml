{{- if not (or .Values.store.postgres.secret .Values.store.sqlite.existingClaim) }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: venire-store
  labels: {{- include "venire.labels" . | nindent 4 }}
  annotations:
    # The decisions outlive an uninstall, and a change to PostgreSQL.
    helm.sh/resource-policy: keep
spec: {{- include "venire.claim" .Values.store.sqlite | nindent 2 }}
{{- end }}
