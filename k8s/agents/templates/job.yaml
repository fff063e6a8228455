{{- with .Values.asker }}
# A native sidecar does not keep its pod running, so the Job ends when the agent does.
apiVersion: batch/v1
kind: Job
metadata:
  name: venire-ask
  annotations:
    # With `helm install --wait`, it runs once the voters are ready.
    helm.sh/hook: post-install,post-upgrade
spec:
  backoffLimit: 0
  template: {{- include "agents.pod" (dict "member" . "image" $.Values.image "script" "asker.py" "restartPolicy" "Never") | nindent 4 }}
{{- end }}
