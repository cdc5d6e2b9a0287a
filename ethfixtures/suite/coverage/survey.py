"""A run that notes what each case reaches, and then tries mutants on the cases that passed."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from functools import partial
from tempfile import TemporaryDirectory
from typing import NamedTuple

from attrs import evolve

from ethfixtures.forks.fork import Fork
from ethfixtures.suite.coverage.spool import Shelf, Surveyor, kept_test, samples_in
from ethfixtures.suite.job import Job
from ethfixtures.suite.reports.tally import Tally, in_fork_order
from ethfixtures.suite.reports.wording import ACCEPTED
from ethfixtures.suite.run import Run, cores
from ethfixtures.suite.workers.channel import readable
from ethfixtures.suite.workers.delegate import Delegate, LostCallError
from ethfixtures.suite.workers.worker import TICK
from ethfixtures.verifiers.coverage.api import Coverage, answers, assess
from ethfixtures.verifiers.coverage.search import Answer, Trial
from ethfixtures.verifiers.coverage.watching import Sample, Watcher
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import Status


class Survey(NamedTuple):
    forks: dict[str, Coverage]
    samples: list[Sample]
    tally: Tally
    notes: list[str]
    is_whole: bool  # All that was asked for is there.


def survey(
    paths: Sequence[str],
    job: Job,
    *,
    mutate: bool,
    since: Fork | None = None,
    jobs: int | None = None,
    progress: Callable[[str], object] = lambda text: None,
) -> Survey:
    with TemporaryDirectory(prefix="ethfixtures-") as folder, ExitStack() as stack:
        run = Run(paths, evolve(job, runner=Surveyor(folder, keeps_tests=mutate)))
        tally, uncounted = Tally(), {}
        with closing(run.batches(jobs=jobs)) as batches:
            for results in batches:
                tally.add(results)
                uncounted.update({r.id: r for r in results if r.status is not Status.PASS})
                progress(f"{run.files_done:,} of {run.files_found:,} files: {tally}")
        # The matcher may have failed a pass, and a worker's successor may have run a case again.
        shelves = {each: shelf for each, shelf in samples_in(folder) if each.id not in uncounted}
        team = [
            stack.enter_context(Delegate(partial(_try, job.options, watcher), job.timeout))
            for watcher in [Watcher(notes_fields=False)] * (jobs or cores())
        ]
        trier = partial(_answered, team, shelves, progress) if mutate else None
        forks = assess(shelves, job.options.forks, since, trier)
    notes = run.notes()
    if faults := sorted(id_ for id_, each in uncounted.items() if each.status not in ACCEPTED):
        first = uncounted[faults[0]]
        notes.append(f"only passes count, and {len(faults):,} did not pass; the first: {first}")
    in_order = {name: forks[name] for name in in_fork_order(forks)}
    return Survey(in_order, list(shelves), tally, notes, not run.misses())


def _try(options: Options, watcher: Watcher, shelf: Shelf, trial: Trial) -> list[Answer]:
    return answers(watcher, *kept_test(shelf, options), trial)


def _answered(
    team: Sequence[Delegate[list[Answer]]],
    shelves: Mapping[Sample, Shelf],
    progress: Callable[[str], object],
    trials: Iterator[Trial],
) -> Iterator[tuple[Trial, Sequence[Answer]]]:
    """If a worker hangs or dies, the trial's mutants go again one by one, and only one is lost."""
    idle, again = list(team), deque[Trial]()
    busy = {}
    while True:
        while idle and (trial := again.popleft() if again else next(trials, None)):
            worker = idle.pop()
            busy[worker.begin(shelves[trial.sample], trial)] = worker, trial
            progress(f"{trial.sample.reach.fork}: trying {trial.mutants[0].name}")
        if not busy:
            return
        ready = readable(busy, TICK)
        for connection in [key for key, (who, _) in busy.items() if key in ready or who.is_overdue]:
            worker, trial = busy.pop(connection)
            idle.append(worker)
            try:
                yield trial, worker.finish()
            except LostCallError as lost:
                if len(trial.mutants) == 1:
                    yield trial, [Answer(lost.status, str(lost))]
                else:
                    again.extend(Trial(trial.sample, (each,)) for each in trial.mutants)
