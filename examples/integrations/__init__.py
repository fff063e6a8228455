"""One short example for each of A2A, MCP and LangGraph. `docs/integrations.md` says how to run them."""
