"""The operators' pages, served by the coordinator. `serving` puts them together."""
