"""Finding the cause of a failure by running its case on a reference engine too."""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from attrs import evolve

from ethfixtures.engines.builtin import BUILT_IN
from ethfixtures.engines.errors import ClientError
from ethfixtures.engines.protocol import Engine
from ethfixtures.forks.fork import Fork
from ethfixtures.models.base import BaseFixture
from ethfixtures.suite.causes.parting import (
    Parting,
    Recording,
    find_parting,
    precompile_at,
    precompile_called,
    worded,
)
from ethfixtures.suite.causes.stated import differing_part, generalised, stated_cause
from ethfixtures.verifiers.claims.values import compare_accounts
from ethfixtures.verifiers.explaining.replay import Replay
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import Mismatch, Result, StateRun, Status, Verdict

_MOST_PRECOMPILES = 2


class Attribution(NamedTuple):
    cause: str
    opcode: str = ""
    parting: Parting | None = None
    differences: tuple[Mismatch, ...] = ()  # From the reference's accounts.
    remark: str = ""
    is_vague: bool = False  # The engines may part at a step that comes too late to be compared.


def attribute(
    fixture: BaseFixture, result: Result, options: Options, reference: Engine = BUILT_IN
) -> Attribution:
    """The cause of a result that fails, which `options` gave."""
    stated = stated_cause(result.status, result.reason, result.mismatches)
    engine = options.engine
    if result.status is not Status.FAIL or engine.name == reference.name:
        return Attribution(stated)
    right = Replay(fixture, result, evolve(options, engine=reference))
    if right.verdict.mismatches:
        return Attribution(f"{stated}, on {reference.name} too")
    if right.verdict.status or (run := right.verdict.run) is None:
        return Attribution(stated)
    if validity := _validity(result.mismatches[0], right.verdict, stated):
        return Attribution(validity)
    is_state = isinstance(run, StateRun)
    fork = (
        run.case.fork if isinstance(run, StateRun) else run.settings.schedule.activations[-1].fork
    )
    wrong, trace_right = Replay(fixture, result, options), partial(right.trace, None, None)
    precompiles, remark, is_vague = {_recipient(right.verdict, fork)}, "", False
    if engine.traces and reference.traces:
        loose = engine.loose_trace_fields | reference.loose_trace_fields
        parting, recording = find_parting(trace_right, partial(wrong.trace, None, None), loose)
        # A client that refuses a block runs no more, for a reason that no step shows.
        if parting and (is_state or parting.strays or parting.culprit is not None):
            return Attribution(*worded(parting, fork), parting)
        is_vague = not (parting or recording.is_whole)
        count = f"{'the first' if is_vague else 'all'} {len(recording.steps):,}"
        if recording.steps and not parting:
            remark = f"the engine agrees with {reference.name} in {count} steps"
    elif reference.traces:
        precompiles |= {precompile_called(step, fork) for step in Recording(trace_right).steps}
    differences: tuple[Mismatch, ...] = ()
    if isinstance(run, StateRun) and not differing_part(result.mismatches):
        differences = _differences(run, wrong.verdict)
        stated = stated_cause(result.status, "", result.mismatches + differences)
    cause = _landmark(right.verdict, precompiles) or stated
    cause += ", in a case too long to trace" * is_vague
    return Attribution(cause, differences=differences, remark=remark, is_vague=is_vague)


def _validity(first: Mismatch, right: Verdict, stated: str) -> str:
    """Where the engines differ on what is valid, their traces say nothing."""
    if not isinstance(right.run, StateRun):
        is_fate = first.claim.endswith(("expectException", "validationError"))
        is_invalid = is_fate and first.expected != "no rejection"
        return stated if is_invalid or "should have failed" in first.found else ""
    if first.claim != "expectException":
        return ""
    if not right.run.execution.rejected:
        return f"rejects a valid transaction: {generalised(first.found)}"
    rules = "|".join(sorted(each.name for each in right.run.execution.reasons)) or "a rule"
    if first.found == "no rejection":
        return f"accepts a transaction that breaks {rules}"
    return f"rejects a transaction that breaks {rules} as {generalised(first.found)}"


def _recipient(verdict: Verdict, fork: Fork) -> str:
    to = verdict.run.case.transaction.to if isinstance(verdict.run, StateRun) else None
    return precompile_at(int.from_bytes(to), fork) if to else ""


def _landmark(right: Verdict, precompiles: Iterable[str]) -> str:
    """Something rare that the case does, which says more than the values that then differ."""
    if right.eip7610 is not None:
        return "the outcome differs where a creation meets bare storage (EIP-7610)"
    if 0 < len(names := sorted(filter(None, precompiles))) <= _MOST_PRECOMPILES:
        return f"the outcome differs after a call to the precompile {' or '.join(names)}"
    return ""


def _differences(right: StateRun, wrong: Verdict) -> tuple[Mismatch, ...]:
    with suppress(ClientError):  # Not every client can show its accounts.
        if isinstance(wrong.run, StateRun):
            worlds = right.execution.world, wrong.run.execution.world
            return tuple(compare_accounts("state", *(world.accounts() for world in worlds)))
    return ()
