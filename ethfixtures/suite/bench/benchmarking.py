"""Timing fixtures on an engine. Nothing is timed before it has been verified."""

import warnings
from collections.abc import Callable, Mapping
from itertools import chain

from attrs import evolve

from ethfixtures.models.base import BaseFixture
from ethfixtures.models.state import StateTest
from ethfixtures.suite.bench.staging import work_of
from ethfixtures.suite.bench.timing import Timing, spread_of, time_rounds
from ethfixtures.suite.cases import selected_under
from ethfixtures.suite.job import DEFAULT_TIMEOUT, Job
from ethfixtures.suite.matching.matcher import Matcher
from ethfixtures.suite.matching.matcher_file import rules_of
from ethfixtures.suite.matching.selection import EVERYTHING, Selection
from ethfixtures.suite.run import Paths, Run
from ethfixtures.verifiers.options import DEFAULT_OPTIONS, Options
from ethfixtures.verifiers.results import Case, Status, Verdict

DEFAULT_SECONDS = 0.5


def bench(
    paths: Paths,
    *,
    matcher: Matcher | None = None,
    selection: Selection = EVERYTHING,
    options: Options = DEFAULT_OPTIONS,
    seconds: float = DEFAULT_SECONDS,
    timeout: float = DEFAULT_TIMEOUT,
    on_timing: Callable[[Timing], object] | None = None,
    on_note: Callable[[str], object] = warnings.warn,
    on_miss: Callable[[str], object] = lambda miss: None,
) -> list[Timing]:
    """Verify every selected case, then time each that holds for about `seconds`, one at a time.

    `timeout` bounds verifying, so a case that never ends is never timed. `on_note` is told of an
    empty selection, and of a rule or id that matches nothing; `on_miss` again of those notes that
    mean that a case was asked for and is not there.
    """
    rules = rules_of(matcher or Matcher(), options)
    job = Job(rules=rules, selection=selection, options=options, timeout=timeout)
    run = Run(paths, job)
    waiting = {
        each.id: Timing(id=each.id, status=each.status, reason=each.reason)
        for each in chain.from_iterable(run.batches())
    }
    for note in run.notes():
        on_note(note)
    for miss in run.misses():
        on_miss(miss)
    timings: list[Timing] = []

    def keep(timing: Timing) -> None:
        timings.append(timing)
        if on_timing is not None:
            on_timing(timing)

    for loaded, case in selected_under(run.paths, job):
        timing = waiting.pop(loaded.id_of(case), None)
        if timing is None:
            continue
        if timing.status in (Status.PASS, Status.KNOWN_FAILURE):
            timing = _timed(timing, loaded.fixture, case, loaded.options, seconds)
        keep(timing)
    for timing in waiting.values():  # What a lost worker left, which belongs to no case.
        keep(timing)
    return timings


def _timed(
    verified: Timing, fixture: BaseFixture, case: Case, options: Options, seconds: float
) -> Timing:
    work = work_of(fixture, case, options)
    if isinstance(work, Verdict):
        return evolve(verified, status=work.status or Status.FAIL, reason=work.reason)
    rounds = time_rounds(work.stage, seconds)
    return evolve(
        verified,
        label=_label(fixture, case),
        timed=work.timed,
        gas=work.gas,
        refund=work.refund,
        rounds=len(rounds),
        total_nanoseconds=sum(rounds),
        fastest_nanoseconds=min(rounds),
        spread=spread_of(rounds),
    )


def _label(fixture: BaseFixture, case: Case) -> str:
    """Fillers label a state test's `data` entries, by index."""
    if not isinstance(fixture, StateTest):
        return ""
    labels = fixture.info.get("labels")
    entry = fixture.post[case.fork][case.index or 0].indexes.data
    return str(labels.get(str(entry), "")) if isinstance(labels, Mapping) else ""
