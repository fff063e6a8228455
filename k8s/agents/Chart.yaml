apiVersion: v2
name: venire-agents
description: An example of agents with Venire's sidecar, as Deployments that answer and a Job that asks
type: application
version: 0.1.0
kubeVersion: ">=1.30.0-0"
