"""Running files, folders and archives."""

import os
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from itertools import chain
from typing import TYPE_CHECKING

from ethfixtures.models.arguments import require
from ethfixtures.state.scheme import DEFAULT_SCHEME
from ethfixtures.suite.diagnosing import Allowance
from ethfixtures.suite.job import DEFAULT_TIMEOUT, Batch, Job, Piece
from ethfixtures.suite.matching.matcher import Matcher
from ethfixtures.suite.matching.matcher_file import rules_of
from ethfixtures.suite.matching.rules import unused_notes
from ethfixtures.suite.matching.selection import EVERYTHING, Selection
from ethfixtures.suite.matching.sightings import Sightings
from ethfixtures.suite.pieces import find_pieces, tasks_of
from ethfixtures.suite.reports.wording import ACCEPTED
from ethfixtures.suite.workers.pool import on_processes
from ethfixtures.verifiers.options import DEFAULT_OPTIONS, Options
from ethfixtures.verifiers.results import Result, Status

if TYPE_CHECKING:
    from concurrent.futures import Executor

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


class Run:
    """One pass over some paths, with what a progress bar and a summary need to know of it."""

    def __init__(self, paths: Paths, job: Job, outputs: Iterable[str] = ()) -> None:
        """`outputs` are the run's own reports, which may lie among the fixtures."""
        self._outputs = set(map(os.path.realpath, outputs))
        require("paths", paths, os.PathLike | Iterable, "paths (`verify` takes a loaded test)")
        several = [paths] if isinstance(paths, str | os.PathLike) else paths
        self.paths = [os.fspath(path) for path in several]
        self._job = job
        self._seen = Sightings()
        self._empty = True
        self._allowance = Allowance(job.diagnoses)
        self.files_found = 0
        self.files_done = 0
        self.unattributed = 0  # Failures that came after the time for finding causes was spent.
        self.complete = False

    def batches(
        self,
        *,
        jobs: int | None = None,
        executor: "Executor | None" = None,
        fail_fast: bool = False,
    ) -> Generator[list[Result], None, None]:
        """Results as they come; and an empty list now and then, so that the caller can stop."""
        with closing(self._batches(cores() if jobs is None else jobs, executor)) as batches:
            for batch in batches:
                self._note(batch)
                self._trim(batch.results)
                if fail_fast:
                    for count, result in enumerate(batch.results, 1):
                        if result.status not in ACCEPTED:
                            yield batch.results[:count]
                            return
                yield batch.results
        self.complete = True

    def notes(self) -> list[str]:
        """What was asked for in vain. Only a whole run can tell that of a rule."""
        if not self.complete:
            return []
        job = self._job
        notes = unused_notes(job.rules, self._seen.rules) if job.selection.is_everything else []
        notes += self._seen.idle_exclusions(job.selection, job.options.forks) + self.misses()
        notes += self._seen.gone(job.selection)
        if self._empty and not self._seen.empty_paths:
            share, shares = job.selection.shard
            notes.append("nothing is selected" + f" in shard {share}/{shares}" * (shares > 1))
        return notes

    def misses(self) -> list[str]:
        """Those of the notes that fail the run: a path, id or fork that has no case."""
        job = self._job
        return self._seen.misses(job.selection, job.options.forks) if self.complete else []

    def _batches(self, workers: int, executor: "Executor | None") -> Generator[Batch, None, None]:
        if workers < 1:
            raise ValueError("a run needs at least one job")
        tasks = tasks_of(self._pieces(), workers)
        if executor is None:
            return on_processes(tasks, self._job, workers)
        from ethfixtures.suite.workers.executors import on_executor

        return on_executor(tasks, self._job, executor, workers)

    def _pieces(self) -> Iterator[Piece]:
        for piece in find_pieces(self.paths, self._job, self._seen):
            if self._outputs.isdisjoint(piece.names.far.split("\n")):
                self.files_found += 1
                yield piece

    def _trim(self, results: list[Result]) -> None:
        """Each worker has a whole allowance, so all their diagnoses are held against one more."""
        for at, result in enumerate(results if self._job.diagnoses else ()):
            if result.mismatches and result.status is Status.FAIL:
                results[at] = self._allowance.trimmed(result)
                self.unattributed += result.cause is None

    def _note(self, batch: Batch) -> None:
        self.files_done += batch.files
        self._empty &= not batch.results
        if batch.sightings:
            self._seen.update(batch.sightings)


def cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def run(
    paths: Paths,
    *,
    matcher: Matcher | None = None,
    executor: "Executor | None" = None,
    selection: Selection = EVERYTHING,
    schemes: str | Iterable[str] = (DEFAULT_SCHEME,),
    options: Options = DEFAULT_OPTIONS,
    jobs: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    fail_fast: bool = False,
    diagnose: int = 0,
    on_result: Callable[[Result], object] | None = None,
) -> list[Result]:
    """Verify every selected case under the paths, and give the results in order of id.

    The cases run in `jobs` worker processes (one for each core by default), or on the `executor`,
    of which `jobs` then says how many workers to keep busy. `on_result` is given each result as it
    comes, and none is then kept. An empty run warns, as does a path, rule, id or fork that
    matches nothing. With `diagnose`, failures get a `cause`, and that many a `diagnosis` too.
    """
    job = Job(
        rules=rules_of(matcher or Matcher(), options),
        selection=selection,
        schemes=schemes,
        options=options,
        diagnoses=diagnose,
        timeout=timeout,
    )
    results: list[Result] = []
    keep = on_result or results.append
    this = Run(paths, job)
    with closing(this.batches(jobs=jobs, executor=executor, fail_fast=fail_fast)) as batches:
        for result in chain.from_iterable(batches):
            keep(result)
    for note in this.notes():
        warnings.warn(note, stacklevel=2)
    return sorted(results, key=lambda each: (each.path, each.name, each.fork, each.index or 0))
