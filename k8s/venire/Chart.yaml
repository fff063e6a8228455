apiVersion: v2
name: venire
description: Venire's coordinator, which puts an agent's question to a panel and signs the outcome
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
