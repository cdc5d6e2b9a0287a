"""Filling the tests of one file after another, each under a time limit."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from attrs import evolve, frozen

from ethfixtures.forks.ranges import is_chosen
from ethfixtures.models.base import BaseFixture, Malformed
from ethfixtures.models.state import StateTest
from ethfixtures.models.text import dumps
from ethfixtures.suite.inputs.loading import load
from ethfixtures.suite.inputs.source import located, may_hold_fixtures
from ethfixtures.verifiers.dispatch import cases
from ethfixtures.verifiers.filling.api import fillable, refill
from ethfixtures.verifiers.filling.changes import Change, changes, forks_of
from ethfixtures.verifiers.filling.errors import FillError
from ethfixtures.verifiers.filling.filled import Fillable, Filled, Format
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import Case, case_id

if TYPE_CHECKING:
    from ethfixtures.drafts.draft import Draft
    from ethfixtures.models.fixture import Fixture


class SourceFile(NamedTuple):
    path: str
    tests: Sequence["Fixture | Draft"]


class Written(NamedTuple):
    """What one test became. Nothing, if it is for none of the forks or lacks the format."""

    members: list[tuple[str, str]]  # Each new test's name, and its text within a file.
    cases: int
    changes: list[Change]


@frozen
class FillJob:
    forks: Sequence[str]
    excluded: frozenset[str]
    format: Format | None
    options: Options

    def attempt(self, test: "Fixture | Draft") -> Written | str:
        """What the test becomes, or why it cannot be filled."""
        try:
            filled, changed = self._filled(test)
            members = [(each.test.name, dumps(each.test)[2:-3]) for each in filled]
            return Written(members, sum(len(cases(each.test)) for each in filled), changed)
        except Exception as error:  # An engine's crash costs this file and no other.
            return (
                str(error) if isinstance(error, FillError) else f"{type(error).__name__}: {error}"
            )

    def _filled(self, test: "Fixture | Draft") -> tuple[list[Filled], list[Change]]:
        if not isinstance(test, BaseFixture):
            wanted = test.forks_among(self.forks)
            names, format_name = self._kept(wanted), self.format or test.formats[0]
            if format_name not in test.formats or (not names and (wanted or test.forks)):
                return [], []
            return test.filled(names, format_name, self.options), []
        source = _named(fillable(test))
        wanted = list(self.forks) or forks_of(source)
        if wanted and not self._kept(wanted):
            return [], []
        filled = refill(source, self._kept(wanted), self.format or source.format, self.options)
        return filled, list(changes(source, filled, self.options))

    def _kept(self, forks: Sequence[str]) -> list[str]:
        return [fork for fork in forks if is_chosen(fork, frozenset(), self.excluded)]


def _named(test: Fillable) -> Fillable:
    """A file that is one test gives it no name."""
    return test if test.name else evolve(test, name=Path(test.path).stem)


def file_text(members: Sequence[tuple[str, str]]) -> str:
    names: set[str] = set()
    for name, _ in members:
        if name in names:
            raise FillError(f"two tests are named {name!r}; a file can hold only one")
        names.add(name)
    return "{\n" + ",\n".join(text for _, text in members) + "\n}\n"


def modules_in(source: Path) -> list[Path]:
    """Python is run only where it is plainly meant: a published suite has scripts of its own."""
    if not source.is_dir():
        return [source] if source.suffix == ".py" else []
    files = [each for each in source.rglob("*") if each.is_file()]
    if any(may_hold_fixtures(each.name) for each in files):
        return []
    return sorted(
        each
        for each in files
        if each.suffix == ".py"
        and not any(part[0] in "._" for part in each.relative_to(source).parts)
    )


def source_files(source: str, id_: str | None) -> Iterator[SourceFile]:
    """The files of a path, or of its one file only what an id names."""
    if modules := modules_in(Path(source)):
        yield from filter(None, (_module(str(each), id_) for each in modules))
        return
    found = load(source) if id_ is None else _tests_with(id_, source)
    for path, group in groupby(found, key=lambda test: located(test.path)):
        yield SourceFile(path, list(group))


def _module(path: str, id_: str | None) -> SourceFile | None:
    from ethfixtures.drafts.modules import load_drafts

    try:
        with redirect_stdout(sys.stderr):  # The filled file may go to standard output.
            drafts = load_drafts(path)
    except FillError as error:
        return SourceFile(path, [Malformed("", path, str(error))])
    chosen = [each for each in drafts if id_ is None or id_.endswith(f"::{each.name}")]
    return SourceFile(path, chosen) if chosen else None


def _tests_with(id_: str, file: str) -> Iterator["Fixture"]:
    """The test that an id names. Of a state test's cases, a case's id keeps only that one."""
    for test in load(file):
        if id_ in (test.path, case_id(test.path, test.name)) or (
            not test.name and test.path == file
        ):
            yield test
        elif id_.startswith(case_id(test.path, test.name)):
            for case in cases(test):
                if id_ == case_id(test.path, test.name, case.fork, case.index):
                    yield _only(test, case)


def _only(test: "Fixture", case: Case) -> "Fixture":
    if not isinstance(test, StateTest):
        return test
    return evolve(test, post={case.fork: (test.post[case.fork][case.index or 0],)})
