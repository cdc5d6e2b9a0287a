"""Calling one function again and again in a worker, so that a call can be given a time limit."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from mmap import mmap
from time import monotonic
from typing import Any, Generic, Self, TypeVar

from ethfixtures.suite.job import timed_out
from ethfixtures.suite.workers.channel import Channel, readable
from ethfixtures.suite.workers.processes import Process, ending, pickled, start
from ethfixtures.suite.workers.worker import TICK, leave, settle
from ethfixtures.verifiers.results import Status

_Value = TypeVar("_Value")


class LostCallError(Exception):
    """The call ran past the limit, or its worker died."""

    def __init__(self, status: Status, reason: str) -> None:
        super().__init__(reason)
        self.status = status


class Delegate(Generic[_Value]):
    """The function gives its faults as values. A lost call ends the worker and all it started."""

    def __init__(self, function: Callable[..., _Value], timeout: float) -> None:
        self._function = function
        self._timeout = timeout
        self._process: Process | None = None
        self._subject: object = None
        self._deadline = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._end()

    def __call__(self, subject: object, *others: object) -> _Value:
        connection = self.begin(subject, *others)
        while not (self.is_overdue or readable([connection], TICK)):
            pass
        return self.finish()

    def begin(self, subject: object, *others: object) -> Channel:
        """The subject, such as a test with many cases, is sent only when it is a new one."""
        if self._process is None:
            self._process = start(partial(_serve, self._function), makes_files=True)
        fresh = () if subject is self._subject else (subject,)
        self._subject = subject
        with suppress(OSError):  # A dead worker is found out by `finish`.
            self._process.connection.send_bytes(pickled((fresh, others)))
        self._deadline = monotonic() + self._timeout
        return self._process.connection

    @property
    def is_overdue(self) -> bool:
        return monotonic() >= self._deadline

    def finish(self) -> _Value:
        """Once the connection that `begin` gave is ready, or the call is overdue."""
        assert self._process is not None
        try:
            if readable([self._process.connection], 0):
                value: _Value = self._process.connection.receive_object()
                return value
        except (EOFError, OSError):
            raise LostCallError(Status.ERROR, f"the worker {ending(self._end())}") from None
        self._end()
        raise LostCallError(*timed_out(self._timeout))

    def _end(self) -> int:
        process, self._process, self._subject = self._process, None, None
        return process.end() if process else 0


def _serve(
    function: Callable[..., object], connection: Channel, _: mmap, parent: int, scratch: str
) -> None:
    settle(scratch, lambda *_: None if os.getppid() == parent else leave(scratch))
    subject: tuple[Any, ...] = ()
    while True:
        try:
            fresh, others = connection.receive_object()
        except (EOFError, OSError):
            leave(scratch)
        subject = fresh or subject
        connection.send_bytes(pickled(function(*subject, *others)))
