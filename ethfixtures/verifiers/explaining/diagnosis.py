"""An explanation as the text that reports show."""

from typing import Final

from attrs import asdict, evolve

from ethfixtures.evm.trace_lines import trace_line
from ethfixtures.models.base import BaseFixture
from ethfixtures.state.changes import Change
from ethfixtures.verifiers.claims.values import mismatch, show
from ethfixtures.verifiers.explaining import explained
from ethfixtures.verifiers.explaining.replay import Replay
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import Diagnosis, Mismatch, Result

_MOST_LISTED: Final = 200


def diagnose(
    fixture: BaseFixture,
    result: Result,
    options: Options,
    known: tuple[Mismatch, ...] = (),
    *,
    traced: bool = True,
) -> Diagnosis:
    """`known` are accounts that differ, if the caller has found any."""
    try:
        found = explained(replay := Replay(fixture, result, options), -1 if traced else None)
    except Exception as crash:  # An engine's, most likely. The verdict stands.
        return Diagnosis(remarks=(f"no diagnosis: {type(crash).__name__}: {crash}",))
    differences, run = found.differences or known, replay.verdict.run
    changes = () if differences or (run and run.accounts_differ) else found.changes
    unlisted = max(len(differences), len(changes)) - _MOST_LISTED
    overflow = [f"{unlisted:,} more values are not listed"] if unlisted > 0 else []
    return evolve(
        Diagnosis(**asdict(found, recurse=False)),
        remarks=(*found.remarks, *overflow),
        differences=differences[:_MOST_LISTED],
        changes=tuple(map(_worded, changes[:_MOST_LISTED])),
        trace=tuple(map(trace_line, found.trace)),
    )


def _worded(change: Change) -> str:
    if change.field == "exists":
        return f"{show(change.address)}: {'created' if change.after else 'deleted'}"
    slot = "" if change.slot is None else f"[{change.slot:#x}]"
    cut = mismatch(change.field, change.before, change.after)
    return f"{show(change.address)}.{change.field}{slot}: {cut.expected} -> {cut.found}"
