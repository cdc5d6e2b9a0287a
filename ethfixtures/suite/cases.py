"""From a piece of work to its selected cases, and from each of those to its result."""

from collections.abc import Iterable, Iterator
from itertools import cycle
from typing import TYPE_CHECKING, ClassVar
from zlib import adler32

from attrs import evolve
from msgspec import Raw

from ethfixtures.models.base import Malformed
from ethfixtures.models.outline import Outline, outline_of
from ethfixtures.state.scheme import Scheme
from ethfixtures.suite.inputs.loading import load_source
from ethfixtures.suite.job import Job, Piece
from ethfixtures.suite.matching.rulings import Rulings
from ethfixtures.suite.matching.selection import Selection
from ethfixtures.suite.matching.sightings import Sightings
from ethfixtures.suite.pieces import find_pieces
from ethfixtures.verifiers.dispatch import cases, result_of, schemes_of
from ethfixtures.verifiers.results import Case, Result, Status, Verdict, case_id

if TYPE_CHECKING:
    from ethfixtures.models.fixture import Fixture


class _Unread(Malformed):
    """Stands for a file that a rule has kept from being read."""

    format: ClassVar[str] = ""


class LoadedTest:
    """One loaded test, ready to run its cases under a job's rules."""

    def __init__(self, fixture: "Fixture", job: Job, rulings: Rulings) -> None:
        config = rulings.config(fixture)
        self.fixture = fixture
        self.rulings = rulings
        self.schemes = schemes_of(fixture, job.schemes)
        self._short = job.selection.short
        self.options = job.options if config is None else evolve(job.options, config=config)
        self._run = job.runner(fixture, self.options)

    def id_of(self, case: Case) -> str:
        return case_id(self.fixture.path, self.fixture.name, case.fork, case.index)

    def skip_reason(self, case: Case) -> str | None:
        return self.rulings.skip_reason(self.fixture, case, short=self._short)

    def result(self, case: Case, scheme: Scheme | None) -> Result:
        """Every way of running fixtures gets its results here."""
        if (reason := self.skip_reason(case)) is not None:
            return self.unfinished(case, scheme, Status.SKIP, reason)
        return self.rulings.judged(self.fixture, self._run(case, scheme))

    def rehearse(self, case: Case, scheme: Scheme | None) -> None:
        """For `Engine.ahead`. A slow case would hold up its batch, and is left out."""
        if self.rulings.skip_reason(self.fixture, case, short=True) is None:
            self._run(case, scheme)

    def unfinished(self, case: Case, scheme: Scheme | None, status: Status, reason: str) -> Result:
        verdict = Verdict(status=status, reason=reason)
        return self.rulings.judged(self.fixture, result_of(self.fixture, case, scheme, verdict))


def selected_under(
    paths: Iterable[str], job: Job, seen: Sightings | None = None
) -> Iterator[tuple[LoadedTest, Case]]:
    """Every selected case, for a command that goes through them in its own process."""
    seen = seen or Sightings()
    for piece in find_pieces(paths, job, seen):
        yield from selected(piece, job, seen)


def selected(piece: Piece, job: Job, seen: Sightings) -> Iterator[tuple[LoadedTest, Case]]:
    """Load the piece a test at a time. The order is always the same, so a worker can resume."""
    selection, rulings = job.selection, Rulings(job.rulebook, piece.names, seen.rules)
    turns = cycle(range(piece.parts))
    seen.ids |= selection.ids & {piece.source.path}
    for fixture in _fixtures(piece, selection, seen):
        loaded = LoadedTest(fixture, job, rulings)
        for case in cases(fixture):
            wanted = _sight(piece, fixture, case, selection, seen)
            if wanted and (not piece.slow or next(turns) == piece.part):
                yield loaded, case


def _sight(
    piece: Piece, test: "Fixture | Outline", case: Case, selection: Selection, seen: Sightings
) -> bool:
    """Note that the case is there, and tell whether it is selected."""
    seen.forks.add(case.fork)
    if selection.ids:
        seen.ids |= selection.ids_of(test.path, test.name, case)
    return selection.wants_case(piece.names, test, case)


def _fixtures(piece: Piece, selection: Selection, seen: Sightings) -> Iterator["Fixture"]:
    source = piece.source

    def is_ours(name: str) -> bool:
        if selection.ids and name and not selection.is_dealt(source.path, name):
            seen.dealt_away.add(case_id(source.path, name))
        in_part = piece.slow or adler32(name.encode()) % piece.parts == piece.part
        return in_part and selection.wants_test(source.path, name)

    # What is wrong with a whole file has no name, and may show only once a test is read.
    must_read_one = is_ours("")

    def is_read(name: str) -> bool:
        nonlocal must_read_one
        wanted, must_read_one = must_read_one or is_ours(name), False
        return wanted

    def is_ruled_out(name: str, text: Raw) -> bool:
        if (test := outline_of(text, source.path, name)) is None:
            return False
        sighted = (_sight(piece, test, Case(*each), selection, seen) for each in test.cases)
        return not is_ours(name) or not any(sighted)

    fixtures: Iterable[Fixture] = (
        [_Unread("", source.path, "")]
        if source.skipped
        else load_source(source, is_read, is_ruled_out if selection.looks_inside else None)
    )
    return (fixture for fixture in fixtures if is_ours(fixture.name))
