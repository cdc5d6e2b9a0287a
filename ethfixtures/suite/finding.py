"""From the paths that a run is given to its files, with the rules that apply before reading."""

import os
from collections.abc import Iterable, Iterator
from pathlib import PurePath

from ethfixtures.suite.inputs.sources import find_sources
from ethfixtures.suite.job import Job, Piece
from ethfixtures.suite.matching.patterns import Subject
from ethfixtures.suite.matching.rules import Rule
from ethfixtures.suite.matching.rulings import WHOLE, Rulings


def file_of(id_: str) -> str | None:
    """The file or archive on disk that an id lies in."""
    ends = (at for at in range(1, len(id_) + 1) if id_.startswith(("/", "::"), at))
    return next(filter(os.path.isfile, (*(id_[:end] for end in ends), id_)), None)


def find_pieces(
    paths: Iterable[str], job: Job, used: set[Rule], under: str | None = None
) -> Iterator[Piece]:
    """Lazily, each selected file as one piece, in the order of the paths and of their contents.

    `under` is the folder that the user named, if the caller has walked it to find the paths.
    """
    for start in dict.fromkeys(PurePath(path).as_posix() for path in paths):
        yield from _pieces(start, under or start, job, used)


def _pieces(start: str, root: str, job: Job, used: set[Rule]) -> Iterator[Piece]:
    selection = job.selection
    # Only these rules can be told from a path; the workers try the rest.
    rules = [rule for rule in job.rules if rule.kind in ("skip_load", "run_only", "slow")]
    resolved = {os.path.abspath(root), os.path.realpath(root)}
    asked: dict[str, tuple[Subject, bool]] = {}

    def names_of(path: str) -> Subject:
        if path == root:
            return Subject(PurePath(root).name, "\n".join((root, *resolved)))
        below = path if root == "." else path.removeprefix(root).lstrip("/")
        return Subject(below, "\n".join({path, *(f"{each}/{below}" for each in resolved)}))

    def skip(path: str) -> bool:
        if not selection.wants_file(path):
            return True
        names = names_of(path)
        rulings = Rulings(rules, names, used)
        asked[path] = names, rulings.is_slow()
        return rulings.skip_reason() is not None

    for source in find_sources(start, skip):
        path = source.location
        if not selection.wants_file(path) and (source.skipped or path != root):
            continue
        names, slow = asked.pop(path) if path in asked else (names_of(path), False)
        if source.skipped and not selection.wants_name(names, path, "", WHOLE):
            continue
        yield Piece(source, names, slow and not selection.short and not source.skipped)
