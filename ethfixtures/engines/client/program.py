"""Putting one test at a time to a client, in whichever dialect of flags it has."""

import os
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from secrets import token_hex
from typing import Self

import msgspec

from ethfixtures.engines.client.answers import (
    Answer,
    Dump,
    TraceReader,
    decoded,
    sole_answer,
)
from ethfixtures.engines.client.process import ClientProcess
from ethfixtures.engines.errors import UnsupportedCaseError
from ethfixtures.evm.tracing import Tracer
from ethfixtures.forks.names import ALIASES


class Program:
    """Keeps a process for each command line that it has needed. Threads may share it."""

    def __init__(self, path: str, timeout: float) -> None:
        self.path, self.timeout = path, timeout
        self._idle: dict[tuple[str, ...], list[ClientProcess]] = defaultdict(list)

    def __reduce__(self) -> tuple[type[Self], tuple[str, float]]:
        return type(self), (self.path, self.timeout)

    @cached_property
    def is_older(self) -> bool:
        """Whether it is like go-stablenet and older geth, whose flags go before the command."""
        process = ClientProcess([self.path, "statetest", "--dump"], self.timeout)
        process.finish()
        return any(b"flag provided but not defined" in line for line in process.remarks)

    def ask(
        self, command: str, test: object, *, dump: bool = False, tracer: Tracer | None = None
    ) -> Answer:
        """`test` is the JSON of a test with one case."""
        listener = TraceReader(tracer) if tracer else None
        with _test_file(test) as (path, name):
            if command == "blocktest" and self.is_older:
                process = ClientProcess([*self._command(command, True, tracer), path], self.timeout)
                return _older_block_answer(process, name, *process.finish(listener))
            with self._process(self._command(command, dump, tracer)) as process:
                return sole_answer(process.ask(path, listener), name)

    def close(self) -> None:
        for processes in self._idle.values():
            while processes:
                processes.pop().close()

    def _command(self, command: str, dump: bool, tracer: Tracer | None) -> tuple[str, ...]:
        flags = ["--dump"] if dump else []
        if tracer:
            flags += ["--json" if self.is_older else "--trace", "--noreturndata=false"]
            flags += ["--nomemory=false"] if tracer.wants_memory else []
        words = [*flags, command] if flags and self.is_older else [command, *flags]
        return self.path, *words

    @contextmanager
    def _process(self, command: tuple[str, ...]) -> Iterator[ClientProcess]:
        """A process that has gone wrong in any way is never asked again."""
        idle, process = self._idle[command], None
        with suppress(IndexError):
            process = idle.pop()
        if process is None or process.owner != os.getpid() or not process.is_running:
            process = ClientProcess(command, self.timeout)
        try:
            yield process
        except BaseException:
            process.close()
            raise
        idle.append(process)


@contextmanager
def _test_file(test: object) -> Iterator[tuple[str, str]]:
    name = f"case-{token_hex(8)}"
    with tempfile.NamedTemporaryFile(prefix="ethfixtures-", suffix=".json") as file:
        file.write(msgspec.json.encode({name: test}))
        file.flush()
        yield file.name, name


def _older_block_answer(process: ClientProcess, name: str, code: int, output: bytes) -> Answer:
    """It prints no result. Its dump shows that the test ran, and a failure names the test."""
    if code == 0:
        dump = decoded(output, Dump)
        return Answer(name, True, root=dump.root, state=dump)
    said = b"\n".join(process.remarks).decode(errors="replace")
    _, named, error = said.partition(f"test {name}: ")
    if code != 1 or not named:
        raise process.failure(code)
    return Answer(name, False, error=error.strip())


def under_known_name(fork: str, ask: Callable[[str], Answer]) -> tuple[str, Answer]:
    """Ask under each name of the fork in turn: go-stablenet knows Paris only as Merge."""
    names = [fork]
    for alias, usual in ALIASES.items():
        names += [fork.replace(alias, usual), fork.replace(usual, alias)]
    for name in dict.fromkeys(names):
        answer = ask(name)
        if answer.passed or "unsupported fork" not in (answer.error or ""):
            return name, answer
    raise UnsupportedCaseError(f"the client has no fork {fork}")
