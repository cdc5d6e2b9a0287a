"""Explanations as text on their results, and the limits that keep a bad run small."""

from time import monotonic
from typing import TYPE_CHECKING, Final

from attrs import define, evolve

from ethfixtures.suite.cases import LoadedTest
from ethfixtures.verifiers.claims.values import mismatch, show
from ethfixtures.verifiers.results import Diagnosis, Result, Status

if TYPE_CHECKING:
    from ethfixtures.state.changes import Change

DEFAULT_DIAGNOSES: Final = 100

_FORMATS: Final = ("state", "blockchain", "engine")
_ACCOUNT_CLAIMS: Final = ("state[", "postState[", "postStateDiff[")
_MOST_LISTED: Final = 200
_BYTES_EACH: Final = 160_000
_SECONDS_EACH: Final = 0.3


def is_diagnosable(result: Result) -> bool:
    return result.status is Status.FAIL and bool(result.mismatches) and result.format in _FORMATS


@define
class Allowance:
    """How many more failures may be diagnosed. A costly one uses up the share of several."""

    left: float

    def covers(self, result: Result) -> bool:
        return self.left > 0 and is_diagnosable(result)

    def diagnosed(self, examination: LoadedTest, result: Result) -> Result:
        began = monotonic()
        result = evolve(result, diagnosis=_diagnosis(examination, result))
        self._spend(result, monotonic() - began)
        return result

    def trimmed(self, result: Result) -> Result:
        """The result, without its diagnosis if there is no room left for it."""
        if result.diagnosis is None:
            return result
        if self.left <= 0:
            return evolve(result, diagnosis=None)
        self._spend(result, 0)
        return result

    def _spend(self, result: Result, seconds: float) -> None:
        size = sum(map(len, result.diagnosis.trace)) if result.diagnosis else 0
        self.left -= max(1, size / _BYTES_EACH, seconds / _SECONDS_EACH)


def _diagnosis(examination: LoadedTest, result: Result) -> Diagnosis:
    from ethfixtures.evm.trace_lines import trace_line
    from ethfixtures.verifiers.explaining import explain

    try:
        found = explain(examination.fixture, result, options=examination.options)
    except Exception as crash:  # An engine's, most likely. The verdict stands.
        return Diagnosis(remarks=(f"no diagnosis: {type(crash).__name__}: {crash}",))
    differences = found.differences
    shows_accounts = any(each.claim.startswith(_ACCOUNT_CLAIMS) for each in result.mismatches)
    changes = () if differences or shows_accounts else found.changes
    unlisted = max(len(differences), len(changes)) - _MOST_LISTED
    overflow = [f"{unlisted:,} more values are not listed"] if unlisted > 0 else []
    return Diagnosis(
        block=found.block,
        transaction=found.transaction,
        remarks=(*found.remarks, *overflow),
        differences=differences[:_MOST_LISTED],
        changes=tuple(map(_worded, changes[:_MOST_LISTED])),
        trace=tuple(map(trace_line, found.trace)),
        untraced=found.untraced,
    )


def _worded(change: "Change") -> str:
    if change.field == "exists":
        return f"{show(change.address)}: {'created' if change.after else 'deleted'}"
    slot = "" if change.slot is None else f"[{change.slot:#x}]"
    shortened = mismatch(
        f"{show(change.address)}.{change.field}{slot}", change.before, change.after
    )
    return f"{shortened.claim}: {shortened.expected} -> {shortened.found}"
