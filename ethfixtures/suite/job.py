"""What a run is told, and the pieces of work that it is cut into. All of it can be pickled."""

from collections.abc import Callable, Sequence

from attrs import field, frozen

from ethfixtures.evm.build import COMPILED
from ethfixtures.models.arguments import require
from ethfixtures.models.base import BaseFixture
from ethfixtures.models.value import Plain
from ethfixtures.state.scheme import DEFAULT_SCHEME, Scheme, schemes_named
from ethfixtures.suite.inputs.fork_files import forks_in
from ethfixtures.suite.inputs.source import Source
from ethfixtures.suite.matching.patterns import Subject
from ethfixtures.suite.matching.rules import Rule
from ethfixtures.suite.matching.rulings import Rulebook
from ethfixtures.suite.matching.selection import EVERYTHING, Selection
from ethfixtures.suite.matching.sightings import Sightings
from ethfixtures.verifiers import dispatch
from ethfixtures.verifiers.options import DEFAULT_OPTIONS, Options
from ethfixtures.verifiers.results import Case, Result, Status

Runner = Callable[[BaseFixture, Options], Callable[[Case, Scheme | None], Result]]

DEFAULT_TIMEOUT = 600.0 if COMPILED else 6000.0
"""Seconds for one case under one storage variant. Uncompiled loops take up to 14 times as long."""


def timed_out(timeout: float) -> tuple[Status, str]:
    return Status.TIMEOUT, f"no result after {timeout:g} s"


@frozen(kw_only=True)
class Job(Plain):
    rules: tuple[Rule, ...] = ()
    selection: Selection = EVERYTHING
    schemes: tuple[Scheme, ...] = field(default=(DEFAULT_SCHEME,), converter=schemes_named)
    options: Options = DEFAULT_OPTIONS
    runner: Runner = dispatch.runner  # What is done with each case.
    diagnoses: int = 0  # For how many failures.
    timeout: float = DEFAULT_TIMEOUT
    rulebook: Rulebook = field(init=False, eq=False, repr=False)

    @rulebook.default
    def _sort_rules(self) -> Rulebook:
        return Rulebook(self.rules)

    def __attrs_post_init__(self) -> None:
        require("selection", self.selection, Selection, "a Selection")
        if not 0 < self.timeout <= 1e9:
            raise ValueError(f"'timeout' must be over 0 and at most 1e9 seconds: {self.timeout}")


def options_named(
    engine: str, any_reason: bool, eip7610: bool | None, fork_files: Sequence[str] = ()
) -> Options:
    forks = forks_in(fork_files)
    return Options(engine=engine, any_reason=any_reason, eip7610=eip7610, forks=forks)


@frozen
class Piece(Plain):
    """A file, or one of several parts of it that workers can take side by side."""

    source: Source
    names: Subject  # Worked out where the file was found, since a worker may be on another machine.
    slow: bool = False  # Its parts share out cases rather than tests.
    part: int = 0
    parts: int = 1


Task = tuple[Piece, ...]


@frozen
class Batch(Plain):
    """Results on their way back. They travel together, since a message costs as much as a case."""

    results: list[Result]
    sightings: Sightings | None = None
    files: int = 0  # How many files this batch completes.
