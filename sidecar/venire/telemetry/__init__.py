"""Metrics and traces. Neither ever holds text from an agent."""
