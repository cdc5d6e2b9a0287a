"""What keeps a case with a huge gas limit from taking the machine down. Never compiled."""

from typing import Final

MEMORY_LIMIT: Final = 2 * 2**30
"""Bytes of memory, return data, logs and uncommitted state. Published cases need 1 GiB."""


class LimitExceededError(Exception):
    """The case is valid EVM, but needs more than we are willing to spend on it."""


def let_signals_in() -> None:
    """Run a little bytecode, since compiled loops neither handle signals nor switch threads."""
