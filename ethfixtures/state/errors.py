"""What goes wrong in storage."""


class StorageError(Exception):
    """A stored node, snapshot entry, piece of code or preimage is missing or damaged."""
