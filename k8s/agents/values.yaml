# The example's agents run in the sidecar's image too, as it holds Python and the client.
image: venire-sidecar:0.1.0
# Members of the roster, as `venire init` names them.
voters: [agent-1, agent-2, agent-3, agent-4]
asker: agent-5
# Of each voter. However many there are, it has one vote.
replicas: 2
# Members that answer through a chat endpoint (`venire init --agent NAME=URL`), whose pod is the sidecar alone.
endpoints: []
