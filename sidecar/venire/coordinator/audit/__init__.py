"""The audit log: what is written to it, its checkpoints, its check against the store, and exports."""
