"""Making a command's process sound, whatever it inherits, and ending it tidily."""

import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from io import TextIOWrapper

from ethfixtures.suite.workers.streams import open_closed_streams

STOPS = (signal.SIGTERM, signal.SIGHUP)


def mend_inheritance() -> None:
    """Neither a closed stream nor a narrow encoding is a cause for a traceback."""
    open_closed_streams()
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    if signal.getsignal(signal.SIGCHLD) == signal.SIG_IGN:  # We would get no exit code of a child.
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)


@contextmanager
def handling(numbers: Iterable[int], handler: Callable[[int, object], None]) -> Iterator[None]:
    """Under `nohup`, SIGHUP stays ignored."""
    is_main = threading.current_thread() is threading.main_thread()
    ignored = {signal.SIGHUP} if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN else set()
    heeded = set(numbers) - ignored if is_main else set()
    previous = {number: signal.signal(number, handler) for number in heeded}
    try:
        yield
    finally:
        for number, earlier in previous.items():
            signal.signal(number, earlier)


def leave(number: int, _: object) -> None:
    """Unwind, so that clients and workers end with us. The same signal again stops at once."""
    signal.signal(number, signal.SIG_DFL)
    sys.exit(128 + number)
