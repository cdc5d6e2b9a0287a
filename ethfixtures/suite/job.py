"""What a run is told, and the pieces of work that it is cut into. All of it can be pickled."""

from attrs import field, frozen, validators

from ethfixtures.state.scheme import DEFAULT_SCHEME, Scheme, schemes_named
from ethfixtures.suite.inputs.source import Source
from ethfixtures.suite.matching.patterns import Subject
from ethfixtures.suite.matching.rules import Rule
from ethfixtures.suite.matching.selection import EVERYTHING, Selection
from ethfixtures.verifiers.options import DEFAULT_OPTIONS, Options
from ethfixtures.verifiers.results import Result, Status

DEFAULT_TIMEOUT = 600.0
"""Seconds for one case under one storage variant."""


def timed_out(timeout: float) -> tuple[Status, str]:
    return Status.TIMEOUT, f"no result after {timeout:g} s"


@frozen(kw_only=True)
class Job:
    rules: tuple[Rule, ...] = ()
    selection: Selection = EVERYTHING
    schemes: tuple[Scheme, ...] = field(default=(DEFAULT_SCHEME,), converter=schemes_named)
    options: Options = DEFAULT_OPTIONS
    diagnoses: int = 0  # For how many failures.
    timeout: float = field(
        default=DEFAULT_TIMEOUT, validator=[validators.gt(0.0), validators.le(1e9)]
    )


@frozen
class Piece:
    """A file, or one of several parts of it that workers can take side by side."""

    source: Source
    names: Subject  # Worked out where the file was found, since a worker may be on another machine.
    slow: bool = False  # Its parts share out cases rather than tests.
    part: int = 0
    parts: int = 1


Task = tuple[Piece, ...]


@frozen
class Batch:
    """Results on their way back. They travel together, since a message costs as much as a case."""

    results: list[Result]
    used: frozenset[int] = frozenset()  # The positions of the job's rules that matched something.
    files: int = 0  # How many files this batch completes.
