"""A client's program as an engine: the process layer, and an adapter for each family."""
