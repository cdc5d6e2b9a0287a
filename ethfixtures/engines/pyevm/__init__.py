"""py-evm as an engine. It needs the `py-evm` extra, and is imported through `engine_named`."""
