"""Keeping a client busy: it works on the next batch of cases while we judge the last.

A case is first rehearsed, which ends where it would ask the client. Its real run then finds the
answer waiting. Whatever goes wrong with a batch only loses answers: those cases are asked one by
one, so a crash or a hang is charged to the case that causes it.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import ExitStack, suppress
from threading import local
from time import monotonic
from typing import Any, TypeVar

from ethfixtures.engines.client.program import Words
from ethfixtures.engines.client.runner import PLAIN, Answer, Exchange, Question, Runner

T = TypeVar("T")

_FIRST_BATCH = 16  # It doubles from there, so that the client starts soon.
_LARGEST_BATCH = 256
_LONGEST_REHEARSAL = 0.1  # Seconds. Large tests load slowly, so this bounds what a batch holds.
_PATIENCE = 60.0  # Seconds of silence after which a batch is given up.


class Rehearsed(BaseException):
    """Ends a rehearsal. No verifier takes it for an outcome."""


class _Batch:
    def __init__(self) -> None:
        self._groups: dict[tuple[Runner[Any], Words], dict[Hashable, Question[Any]]]
        self._groups = defaultdict(dict)
        self._exchanges: list[tuple[list[Hashable], Exchange[Any]]] = []

    def add(self, runner: Runner[Any], key: Hashable, question: Question[Any]) -> None:
        self._groups[runner, runner.command(question, PLAIN)][key] = question

    def write(self) -> None:
        for (runner, _), questions in self._groups.items():
            with suppress(Exception):
                exchange = Exchange(runner, list(questions.values()), PLAIN)
                self._exchanges.append((list(questions), exchange))

    def start(self) -> None:
        for _, exchange in self._exchanges:
            with suppress(Exception):
                exchange.start()

    def answers(self, patience: float) -> dict[Hashable, Answer | None]:
        found: dict[Hashable, Answer | None] = {}
        for keys, exchange in self._exchanges:
            with suppress(Exception):
                found.update(zip(keys, exchange.answers(exchange.wait(patience)), strict=True))
        self.close()
        return found

    def close(self) -> None:
        with ExitStack() as stack:
            while self._exchanges:
                stack.callback(self._exchanges.pop()[1].close)


class Batches(local):
    """Each thread has its own."""

    def __init__(self) -> None:
        self._rehearsing: _Batch | None = None
        self._answers: dict[Hashable, Answer | None] = {}

    @property
    def is_rehearsal(self) -> bool:
        return self._rehearsing is not None

    def enlist(self, runner: Runner[Any], key: Hashable, question: Question[Any]) -> None:
        if self._rehearsing is not None:
            self._rehearsing.add(runner, key, question)

    def take(self, key: Hashable) -> Answer | None:
        """An answer serves once."""
        return self._answers.pop(key, None)

    def ahead(
        self, items: Iterable[T], rehearse: Callable[[T], object], timeout: float
    ) -> Iterator[T]:
        source, size = iter(items), _FIRST_BATCH
        due: list[T] = []
        running = batch = _Batch()
        try:
            while True:
                batch = _Batch()
                coming = self._rehearsed(source, size, rehearse, batch)
                batch.write()
                self._answers = running.answers(min(timeout, _PATIENCE))
                batch.start()
                yield from due
                if not coming:
                    return
                due, running, size = coming, batch, min(2 * size, _LARGEST_BATCH)
        finally:
            self._answers = {}
            running.close()
            batch.close()

    def _rehearsed(
        self, source: Iterator[T], size: int, rehearse: Callable[[T], object], batch: _Batch
    ) -> list[T]:
        items, deadline = [], monotonic() + _LONGEST_REHEARSAL
        for item in source:
            items.append(item)
            self._rehearsing = batch
            try:
                with suppress(Rehearsed):
                    rehearse(item)
            finally:
                self._rehearsing = None
            if len(items) == size or monotonic() > deadline:
                break
        return items
