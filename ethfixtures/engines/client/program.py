"""A client's program: its command lines, and the processes that are kept for the next question."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from os import getpid
from typing import Self

from ethfixtures.engines.client.process import ClientProcess, Listener, Reply

Words = tuple[str, ...]


class Program:
    """Threads may share it. A copy in another process starts processes of its own."""

    def __init__(self, words: Words, flags: Mapping[str, Words], timeout: float) -> None:
        self.words = words  # The path, and the user's arguments that go before any command.
        self.flags = flags  # The user's arguments for each command.
        self.timeout = timeout
        self._idle: dict[Words, list[ClientProcess]] = defaultdict(list)

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
        return type(self), (self.words, self.flags, self.timeout)

    def command(self, name: str, *arguments: str, before: Sequence[str] = ()) -> Words:
        return *self.words, *before, *filter(None, [name]), *self.flags.get(name, ()), *arguments

    def run(self, command: Words, listener: Listener | None = None) -> Reply:
        return ClientProcess(command, self.timeout).finish(listener)

    def take(self, kind: Words, command: Words = ()) -> ClientProcess:
        """A waiting process, which `kind` or else `command` starts. Give back only a sound one."""
        with suppress(IndexError):
            process = self._idle[kind].pop()
            if process.owner == getpid() and process.is_running:
                process.timeout = self.timeout
                return process
        return ClientProcess(command or kind, self.timeout)

    def give_back(self, kind: Words, process: ClientProcess) -> None:
        self._idle[kind].append(process)

    def close(self) -> None:
        for processes in self._idle.values():
            while processes:
                processes.pop().close()
