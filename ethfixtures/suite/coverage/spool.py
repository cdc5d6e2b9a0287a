"""What the workers of a survey leave in a folder: their samples, and the tests behind those.

A mutant can then be tried on any test at once, though it came from the middle of an archive.
"""

import os
import pickle
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import IO, Any, NamedTuple

import msgspec
from attrs import evolve

from ethfixtures.models.base import BaseFixture
from ethfixtures.models.reading import read_fixtures
from ethfixtures.state.scheme import Scheme
from ethfixtures.verifiers.coverage.watching import Reach, Sample, Watcher
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import Case, Result


class Shelf(NamedTuple):
    """Where a value lies."""

    file: str
    start: int
    size: int


class Surveyor:
    """A job's `runner`. Each worker has a copy, and files of its own."""

    def __init__(self, folder: str, *, keeps_tests: bool) -> None:
        self._folder, self._keeps_tests = folder, keeps_tests
        self._group: tuple[object, Shelf | None] = None, None
        self._numbers: dict[Reach, int] = {}

    def __call__(
        self, test: BaseFixture, options: Options
    ) -> Callable[[Case, Scheme | None], Result]:
        survey = self._watcher.surveyor(test, options)
        shelf = None

        def run(case: Case, scheme: Scheme | None) -> Result:
            nonlocal shelf
            result, sample = survey(case, scheme)
            if sample is not None:
                shelf = shelf or (self._keep(test, options) if self._keeps_tests else None)
                self._note(sample, shelf)
            return result

        return run

    @cached_property
    def _watcher(self) -> Watcher:
        return Watcher(notes_fields=self._keeps_tests)

    @cached_property
    def _files(self) -> tuple[IO[bytes], ...]:
        """Unbuffered, since a worker is ended without warning."""
        stem = Path(self._folder, os.urandom(8).hex())
        return tuple(
            stem.with_suffix(end).open("xb", buffering=0) for end in (".samples", ".tests")
        )

    def _note(self, sample: Sample, shelf: Shelf | None) -> None:
        """A reach is spelled out once, and then goes by its number."""
        count = len(self._numbers)
        number = self._numbers.setdefault(sample.reach, count)
        reach = sample.reach if number == count else number
        case = sample.case.fork, sample.case.index
        self._files[0].write(pickle.dumps((sample.id, case, reach, sample.work, shelf)))

    def _keep(self, test: BaseFixture, options: Options) -> Shelf:
        assert test.origin is not None
        group = getattr(test, "group", None)
        if group is not None and group is not self._group[0]:
            self._group = group, self._put(group)
        text = bytes(test.origin.text)
        return self._put((test.name, test.path, text, options.config, group and self._group[1]))

    def _put(self, value: object) -> Shelf:
        file = self._files[1]
        return Shelf(file.name, file.tell(), file.write(zlib.compress(pickle.dumps(value), 1)))


def samples_in(folder: str) -> Iterator[tuple[Sample, Shelf]]:
    for path in Path(folder).glob("*.samples"):
        reaches: list[Reach] = []
        # A worker that was ended may have left half a record.
        with path.open("rb") as file, suppress(EOFError, pickle.UnpicklingError):
            while True:
                id_, case, reach, work, shelf = pickle.load(file)
                if isinstance(reach, Reach):
                    reaches.append(reach)
                met = reaches[reach] if isinstance(reach, int) else reach
                yield Sample(id_, Case(*case), met, work), shelf


def kept_test(shelf: Shelf, options: Options) -> tuple[BaseFixture, Options]:
    """A kept test, and the options with any config that a matcher gave it."""
    name, path, text, config, group = _taken(shelf)
    content = msgspec.json.encode({name: msgspec.Raw(text)}) if name else text
    test: Any = next(read_fixtures(content, path))
    return (
        evolve(test, group=_group_on(group)) if group else test,
        options if config is None else evolve(options, config=config),
    )


def _taken(shelf: Shelf) -> Any:
    with open(shelf.file, "rb") as file:
        file.seek(shelf.start)
        return pickle.loads(zlib.decompress(file.read(shelf.size)))


_group_on = lru_cache(maxsize=8)(_taken)
