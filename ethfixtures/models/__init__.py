"""Frozen models of the fixture formats. Nothing here imports an EVM."""
