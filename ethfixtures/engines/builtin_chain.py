"""The built-in engine's way of importing blocks."""


class BuiltInChains:
    """The part of the built-in engine that imports blocks."""
