"""py-evm makes a call of the EVM a dozen calls of Python, so it needs a deep stack."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock

_LIMIT = 100_000  # What importing py-evm sets, by way of py_ecc.
_lock = RLock()


@contextmanager
def deep_recursion() -> Iterator[None]:
    """Raise the process's recursion limit, and put it back whatever is imported meanwhile."""
    with _lock:
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(max(limit, _LIMIT))
        try:
            yield
        finally:
            sys.setrecursionlimit(limit)
