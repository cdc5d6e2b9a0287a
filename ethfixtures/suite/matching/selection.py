"""Which cases a run is asked for. What is not selected is no part of it, and gets no line."""

from collections.abc import Iterable
from typing import get_args
from zlib import crc32

from attrs import field, frozen

from ethfixtures.forks.ranges import forks_listed, is_chosen
from ethfixtures.models.base import BaseFixture, Malformed, Unsupported
from ethfixtures.models.outline import Outline
from ethfixtures.models.value import Plain
from ethfixtures.suite.inputs.source import shown
from ethfixtures.suite.matching.identity import Origins
from ethfixtures.suite.matching.patterns import Subject, compiled, matches
from ethfixtures.suite.matching.rulings import names_of
from ethfixtures.verifiers.results import Case, case_id


def _set_of(names: str | Iterable[str]) -> frozenset[str]:
    return frozenset([names] if isinstance(names, str) else names)


def _ids(ids: str | Iterable[str]) -> frozenset[str]:
    return frozenset(map(shown, _set_of(ids)))


def _forks(names: str | Iterable[str]) -> frozenset[str]:
    forks_listed(given := _set_of(names))  # Refuses a faulty range.
    return given


def _formats(names: str | Iterable[str]) -> frozenset[str]:
    if not (wanted := _set_of(names)):
        return wanted
    from ethfixtures.models.fixture import Fixture

    known = [model.format for model in get_args(Fixture)]
    if unknown := wanted.difference(known):
        raise ValueError(f"unknown format {min(unknown)!r}; the formats are {', '.join(known)}")
    return wanted


def _is_regex(text: str) -> bool:
    """Whether to search by it. A pasted id need not be a sound expression; anything else must."""
    try:
        compiled(text)
    except ValueError:
        if _could_be_pasted(text):
            return False
        raise
    return True


def _could_be_pasted(text: str) -> bool:
    return "::" in text or ("[" in text and "]" in text)


@frozen(kw_only=True)
class Selection(Plain):
    """A case is selected if it meets every condition that is given."""

    run: str = ""  # A regular expression, or a part of an id as printed.
    ids: frozenset[str] = field(default=frozenset(), converter=_ids)  # Of cases, tests or files.
    forks: frozenset[str] = field(default=frozenset(), converter=_forks)  # Names and ranges.
    exclude_forks: frozenset[str] = field(default=frozenset(), converter=_forks)
    formats: frozenset[str] = field(default=frozenset(), converter=_formats)
    shard: tuple[int, int] = (1, 1)  # The I and N of "I of N", from 1.
    short: bool = False  # Report slow cases as skipped.
    # Where `ids` are those of a report whose suite lay elsewhere.
    origins: Origins | None = field(default=None, repr=False)
    _searches: bool = field(init=False)
    _holders: frozenset[str] = field(init=False)

    @_searches.default
    def _find_searches(self) -> bool:
        return bool(self.run) and _is_regex(self.run)

    @_holders.default
    def _find_holders(self) -> frozenset[str]:
        """The paths of the ids, and all that could be the id of their test."""
        return frozenset(part for id_ in self.ids for part in _beginnings(id_))

    def __attrs_post_init__(self) -> None:
        if not 1 <= self.shard[0] <= self.shard[1]:
            raise ValueError("a shard is I of N, with I from 1 to N")

    @property
    def is_everything(self) -> bool:
        return not self.looks_inside and not self.ids and self.shard[1] == 1

    @property
    def looks_inside(self) -> bool:
        """Whether it goes by more than the names of files and tests."""
        return any((self.run, self.forks, self.exclude_forks, self.formats))

    def wants_file(self, path: str) -> bool:
        if self.origins and self.origins.wants_file(shown(path)):
            return True
        return not self.ids or shown(path) in self._holders

    def wants_test(self, path: str, name: str) -> bool:
        """What can be told from the name alone, before the test is structured."""
        is_named = not self.ids or not name or path in self.ids
        is_named = is_named or bool(self.origins and self.origins.wants_test(path, name))
        return (is_named or case_id(path, name) in self._holders) and self.is_dealt(path, name)

    def is_dealt(self, path: str, name: str) -> bool:
        """Whether the test is in this shard."""
        index, count = self.shard
        # Without the folders, so that machines with different checkouts agree.
        file_name = path.rstrip("/").rpartition("/")[2]
        return count == 1 or crc32(f"{file_name}::{name}".encode()) % count == index - 1

    def wants_case(self, file: Subject, fixture: BaseFixture | Outline, case: Case) -> bool:
        """What cannot be read is selected wherever it might have held a wanted case."""
        path, name = fixture.path, fixture.name
        is_of_format = not self.formats or fixture.format in self.formats
        if isinstance(fixture, Malformed | Unsupported):
            is_wanted = is_of_format or isinstance(fixture, Malformed)
            return is_wanted and (not name or self.wants_name(file, path, name, case))
        return (
            is_of_format
            and is_chosen(case.fork, self.forks, self.exclude_forks)
            and (not self.ids or bool(self.ids_of(path, name, case)))
            and self.wants_name(file, path, name, case)
        )

    def wants_name(self, file: Subject, path: str, name: str, case: Case) -> bool:
        if not self.run:
            return True
        if _could_be_pasted(self.run):
            printed = case_id(shown(path), name, case.fork, case.index)
            # Whole parts only: `add/Osaka/1` is not `add/Osaka/10`.
            part = f"{self.run}/" if self.run[-1].isdigit() else self.run
            if part in f"{printed}/":
                return True
        return self._searches and matches(self.run, names_of(file, name, case))

    def ids_of(self, path: str, name: str, case: Case) -> frozenset[str]:
        """Those of the ids that name the case, its test or its file."""
        own = case_id(path, name, case.fork, case.index)
        exact = self.ids & {own, case_id(path, name), path}
        return exact | self.origins.ids_of(path, name, case) if self.origins else exact


def _beginnings(id_: str) -> Iterable[str]:
    """An id less its index, its fork, and its test. Names and paths may hold `::` and `/`."""
    yield from (id_, id_.rsplit("/", 1)[0], id_.rsplit("/", 2)[0])
    parts = id_.split("::")
    yield from ("::".join(parts[:count]) for count in range(1, len(parts)))


EVERYTHING = Selection()
