"""From a run's paths to its files, and from those to tasks on which workers end together."""

import os
from collections.abc import Iterable, Iterator
from heapq import heappop, heappush
from itertools import count
from pathlib import PurePath

from attrs import evolve

from ethfixtures.suite.inputs.source import located
from ethfixtures.suite.inputs.sources import find_sources
from ethfixtures.suite.job import Job, Piece, Task
from ethfixtures.suite.matching.patterns import Subject
from ethfixtures.suite.matching.rulings import WHOLE, Rulings
from ethfixtures.suite.matching.sightings import Sightings

# How far ahead we look for long files. Members of archives wait in memory, so they count too.
_WINDOW_FILES = 16_384
_WINDOW_BYTES = 32 * 2**20

# Small files go together, since a worker idles for a moment between tasks.
_TASK_FILES = 32
_TASK_BYTES = 2**20

# Each worker that shares a large file holds all its text.
_PART_BYTES = 8 * 2**20
_SHARED_BYTES = 400 * 2**20
_MOST_PARTS = 8
# A slow file outweighs any other.
_SLOW_BYTES = 2**32


def file_of(id_: str) -> str | None:
    """The file or archive on disk that an id lies in."""
    return _file_of(id_) or _file_of(located(id_))


def _file_of(id_: str) -> str | None:
    ends = (at for at in range(1, len(id_) + 1) if id_.startswith(("/", "::"), at))
    return next(filter(os.path.isfile, (*(id_[:end] for end in ends), id_)), None)


def find_pieces(
    paths: Iterable[str], job: Job, seen: Sightings, under: str | None = None
) -> Iterator[Piece]:
    """Lazily, each selected file as one piece, in the order of the paths and of their contents.

    `under` is the folder that the user named, if the caller has walked it to find the paths.
    """
    for start in dict.fromkeys(PurePath(path).as_posix() for path in paths):
        yield from _pieces(start, under or start, job, seen)


def _pieces(start: str, root: str, job: Job, seen: Sightings) -> Iterator[Piece]:
    selection = job.selection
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
        rulings = Rulings(job.rulebook, names, seen.rules)
        asked[path] = names, rulings.is_slow()
        return rulings.skip_reason() is not None

    source = None
    for source in find_sources(start, skip):
        path = source.location
        if not selection.wants_file(path) and (source.skipped or path != root):
            continue
        names, slow = asked.pop(path) if path in asked else (names_of(path), False)
        if source.skipped and not selection.wants_name(names, path, "", WHOLE):
            continue
        yield Piece(source, names, slow and not selection.short and not source.skipped)
    if source is None:  # Such as a submodule that is not checked out.
        seen.empty_paths.append(start)


def tasks_of(pieces: Iterator[Piece], workers: int) -> Iterator[Task]:
    """For one worker, in the order found. For several, slow and large files first, in parts."""
    waiting: list[tuple[int, int, Piece]] = []
    order = count()
    held = 0
    window = _WINDOW_FILES if workers > 1 else 4 * _TASK_FILES
    while True:
        while len(waiting) < window and held < _WINDOW_BYTES and (piece := next(pieces, None)):
            for part in _parts(piece, workers):
                priority = -_weight(part) if workers > 1 else 0
                heappush(waiting, (priority, next(order), part))
                held += len(part.source.content or b"")
        if not waiting:
            return
        task = [heappop(waiting)[2]]
        weight = _weight(task[0])
        room = min(_TASK_FILES, len(waiting) // (4 * workers))
        while len(task) < room and (weight := weight + _weight(waiting[0][2])) <= _TASK_BYTES:
            task.append(heappop(waiting)[2])
        held -= sum(len(piece.source.content or b"") for piece in task)
        yield tuple(task)


def _weight(piece: Piece) -> int:
    size = 0 if piece.source.skipped else piece.source.size // piece.parts
    return size + _SLOW_BYTES if piece.slow else size


def _parts(piece: Piece, workers: int) -> list[Piece]:
    source = piece.source
    if source.skipped or source.fault or not (piece.slow or source.size >= 2 * _PART_BYTES):
        return [piece]
    worth = _MOST_PARTS if piece.slow else source.size // _PART_BYTES
    parts = max(1, min(workers, worth, _SHARED_BYTES // (source.size + 1)))
    return [evolve(piece, part=part, parts=parts) for part in range(parts)]
