"""py-evm as an engine. Only `engine` may be imported without the `py-evm` extra."""
