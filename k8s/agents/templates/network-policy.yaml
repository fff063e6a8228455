# Only the coordinator puts queries. The kubelet's probes and hooks pass whatever a policy says.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: venire-agents
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: venire-agents}
  ingress:
    - ports: [{port: 7411}]
      from:
        - namespaceSelector: {}
          podSelector:
            matchLabels: {app.kubernetes.io/name: venire, app.kubernetes.io/component: coordinator}
    - ports: [{port: 7412}]
      from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
