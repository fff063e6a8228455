# A Deployment that has never heard of Venire, but for the agent's code.
apiVersion: v1
kind: ConfigMap
metadata: {name: existing}
data:
  agent.py: |
    import time
    from venire_client import Client

    venire = Client()

    @venire.agent
    def answer(query):
        print("asked", query.question, flush=True)
        time.sleep(query.evidence.get("think", {"seconds": 0})["seconds"])
        return True

    venire.wait()
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: existing}
spec:
  replicas: 2
  selector:
    matchLabels: {app: existing}
  template:
    metadata:
      labels: {app: existing}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: app
          image: existing
          command: [python, /run/app/agent.py]
          env: [{name: GREETING, value: hello}]
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts: [{name: code, mountPath: /run/app, readOnly: true}]
      volumes:
        - name: code
          configMap: {name: existing}
