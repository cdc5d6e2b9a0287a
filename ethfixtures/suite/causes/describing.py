"""What a report says of a failure beyond its mismatches: its cause, its test, its diagnosis."""

from attrs import evolve

from ethfixtures.engines.builtin import BUILT_IN
from ethfixtures.evm.trace_lines import TraceFormat, trace_line
from ethfixtures.models.base import BaseFixture
from ethfixtures.models.state import StateTest
from ethfixtures.models.transaction import TransactionTest
from ethfixtures.suite.causes.attribution import Attribution
from ethfixtures.verifiers.explaining.diagnosis import diagnose
from ethfixtures.verifiers.explaining.replay import encoded_blocks
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import Cause, Diagnosis, Result

_LONGEST_TEXT = 500
_ACCOUNT, _SLOT = 100, 64  # As many bytes of code are as hard to read.


def described(found: Attribution, fixture: BaseFixture, result: Result) -> Cause:
    info = getattr(fixture, "info", {})

    def text(*keys: str) -> str:
        said = next((info[key] for key in keys if info.get(key) and isinstance(info[key], str)), "")
        line = " ".join(said.split())
        return line if len(line) <= _LONGEST_TEXT else f"{line[:_LONGEST_TEXT]}..."

    description, source = text("description", "comment"), text("url", "source")
    description *= not description.startswith("No description available")  # EEST's stand-in.
    size = size_of(fixture, result.fork, result.index)
    return Cause(found.cause, found.opcode, size, description, source)


def size_of(fixture: BaseFixture, fork: str = "", index: int | None = None) -> int:
    """In about bytes, of this case or else the first."""
    accounts = (getattr(fixture, "pre", None) or {}).values()
    size = sum(_ACCOUNT + len(each.code) + _SLOT * len(each.storage) for each in accounts)
    if isinstance(fixture, StateTest):
        indexes = fixture.post[fork or next(iter(fixture.post))][index or 0].indexes
        return size + len(fixture.transaction.data[indexes.data])
    if isinstance(fixture, TransactionTest):
        return len(fixture.transaction_bytes or b"")
    return size + sum(map(len, encoded_blocks(fixture)))


def diagnosis_of(
    found: Attribution, fixture: BaseFixture, result: Result, options: Options
) -> Diagnosis:
    """With the trace around the parting, if there is one."""
    parting = found.parting
    told = diagnose(fixture, result, options, found.differences, traced=parting is None)
    if parting is None:
        return evolve(told, remarks=tuple(filter(None, (*told.remarks, found.remark))))
    where = f", in {', '.join(parting.fields)}" * bool(parting.fields)
    remark = f"the engine (+) parts from {BUILT_IN.name} (-) at step {parting.at:,}{where}"
    shown = TraceFormat(return_data="returnData" in parting.fields)
    return evolve(
        told,
        remarks=(*told.remarks, remark),
        trace=tuple(trace_line(step, shown) for step in (*parting.before, *parting.strays)),
        first_step=parting.at - len(parting.before),
        parting=parting.at,
        reference_step=trace_line(parting.due, shown) if parting.due else "",
        untraced=True,
    )
