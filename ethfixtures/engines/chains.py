"""What the verifiers of chains ask of an engine."""

from typing import Protocol


class ChainEngine(Protocol):
    """The part of an engine that imports blocks."""
