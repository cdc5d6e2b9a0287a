"""The built-in EVM."""
