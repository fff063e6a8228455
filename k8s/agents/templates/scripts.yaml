apiVersion: v1
kind: ConfigMap
metadata:
  name: venire-agents
data: {{- (.Files.Glob "*.py").AsConfig | nindent 2 }}
