"""Cutting a run into tasks, so that workers seldom wait and end together."""

from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import count

from attrs import evolve

from ethfixtures.suite.job import Piece, Task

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
