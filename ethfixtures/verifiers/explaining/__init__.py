"""Why a case fails: the transaction at fault, what it changed, and its trace."""

import re
from contextlib import suppress
from typing import Final

from attrs import evolve, frozen

from ethfixtures.chain.probe import FINISHED
from ethfixtures.engines.chains import Import
from ethfixtures.engines.errors import NoAccountsError
from ethfixtures.engines.passed_chain import PassedChain
from ethfixtures.evm.limits import LimitExceededError
from ethfixtures.evm.trace_lines import trace_line
from ethfixtures.evm.tracing import Exit, Step
from ethfixtures.models.account import Allocation
from ethfixtures.models.arguments import require
from ethfixtures.models.base import BaseFixture
from ethfixtures.models.blockchain import BlockchainTest
from ethfixtures.models.engine import EngineTest
from ethfixtures.state.changes import Change, state_changes
from ethfixtures.verifiers.claims.values import compare_accounts
from ethfixtures.verifiers.dispatch import cases
from ethfixtures.verifiers.explaining.culprit import evident_culprit, last_writer
from ethfixtures.verifiers.explaining.excerpt import Excerpt
from ethfixtures.verifiers.explaining.replay import Replay
from ethfixtures.verifiers.formats import FORMATS
from ethfixtures.verifiers.formats.blockchain import decoded_block
from ethfixtures.verifiers.options import DEFAULT_OPTIONS, Options
from ethfixtures.verifiers.results import Case, ChainRun, Culprit, Findings, Result, StateRun
from ethfixtures.wire.block import Block

TRACED_GAS_LIMIT: Final = 400_000
"""The Go runners' limit on the gas of a transaction that is traced whole unasked."""

LARGEST_TRACE: Final = 64 << 20
"""In bytes of JSON. Within the gas limit, only a deep stack in a long loop passes it."""

_MOST_BLOCKS_SEARCHED: Final = 8


@frozen(kw_only=True)
class Explanation(Findings):
    """What running a case again shows."""

    changes: tuple[Change, ...] = ()
    trace: tuple[Step | Exit, ...] = ()


def explain(
    fixture: BaseFixture,
    result: Result,
    *,
    options: Options = DEFAULT_OPTIONS,
    gas_limit: int = TRACED_GAS_LIMIT,
) -> Explanation:
    """Run the result's case again, under the options that gave it, and look inside.

    The trace is whole if the transaction's gas limit is at most `gas_limit`, and else an excerpt.
    """
    require("fixture", fixture, BaseFixture, "one test from `load`")
    require("result", result, Result, "one of the results of `verify`")
    require("options", options, Options, "an Options")
    require("gas_limit", gas_limit, int | float, "a number")
    if Case(result.fork, result.index) not in cases(fixture):
        raise ValueError(f"{result.id} is not a case of the test {fixture.name!r}")
    return explained(Replay(fixture, result, options), gas_limit)


def explained(replay: Replay, limit: int | None) -> Explanation:
    """With a `limit` of None, nothing is traced."""
    test, verdict, run = replay.fixture, replay.verdict, replay.verdict.run
    if isinstance(run, StateRun):
        return _explain_state(replay, run, limit)
    if isinstance(run, ChainRun):
        assert isinstance(test, BlockchainTest | EngineTest)
        return _explain_chain(replay, test, run, limit)
    if test.format not in FORMATS or not (subject := FORMATS[test.format].executes):
        return Explanation()
    if verdict.mismatches:
        return _as_a_whole(replay, limit)
    return Explanation(remarks=(f"the {subject} cannot be run: {verdict.reason}",))


def _explain_state(replay: Replay, run: StateRun, gas_limit: int | None) -> Explanation:
    case, execution = run.case, run.execution
    found = Explanation(transaction=0)
    with suppress(NoAccountsError):  # Such a client may still give a trace.
        found = evolve(found, changes=state_changes(case.pre, execution.world.accounts()))
    if execution.rejected:
        return _remarking(found, "the transaction was rejected, so it has no trace")
    if execution.gas_used:
        ending = f"failed ({execution.error})" if execution.error else "succeeded"
        found = _remarking(found, f"the transaction {ending} and used {execution.gas_used:,} gas")
    return _traced(found, replay, case.transaction.gas_limit, gas_limit)


def _explain_chain(
    replay: Replay, test: BlockchainTest | EngineTest, run: ChainRun, limit: int | None
) -> Explanation:
    if (position := run.block) is None:
        return _explain_end(replay, test.post_state, run, limit)
    found, block = Explanation(block=position), decoded_block(replay.blocks[position])
    if block is None:
        return _remarking(found, "the block does not decode, so no transaction ran")
    if isinstance(run.chain, PassedChain):
        return _as_a_whole(replay, limit)
    outcome = run.outcome_of(position) or Import()
    culprit = evident_culprit(block, outcome, run.culprit)
    # The post-state is that of the last block, and the verifier stops short of it at a rejection.
    expected = test.post_state if outcome.rejected and _is_head(test, position, block) else None
    if expected is not None and (states := replay.states(position, FINISHED)) and states[0]:
        found = evolve(found, differences=tuple(compare_accounts("postState", expected, *states)))
        culprit = culprit or last_writer(replay, position, state_changes(expected, *states))
    if not block.transactions:
        return _remarking(found, "the block has no transaction")
    if culprit is None:
        count = len(block.transactions)
        remark = f"which of the block's {count} transactions is at fault, if any, cannot be told"
        return _remarking(evolve(found, untraced=replay.options.engine.traces), remark)
    return _blamed(replay, found, position, block, culprit, limit)


def _is_head(test: BlockchainTest | EngineTest, position: int, block: Block) -> bool:
    """The stated hash comes first, since WBFT leaves the seals out of a block's hash."""
    stated = test.blocks[position].header if isinstance(test, BlockchainTest) else None
    return (stated or block.header).hash == test.last_block_hash


def _as_a_whole(replay: Replay, limit: int | None) -> Explanation:
    remark = "the engine judges only the whole chain, so the transaction at fault is not known"
    if limit is None:
        return Explanation()
    found = Explanation(remarks=(remark,))
    return _excerpted(found, replay) if replay.options.engine.traces else found


def _explain_end(
    replay: Replay, expected: Allocation | None, run: ChainRun, limit: int | None
) -> Explanation:
    """Every block met its fate, yet the fixture may state other accounts than its headers do."""
    if expected is not None and run.accounts_differ and not isinstance(run.chain, PassedChain):
        values = state_changes(expected, run.chain.head_state().accounts())
        for position in reversed(range(len(replay.blocks))[-_MOST_BLOCKS_SEARCHED:]):
            block = decoded_block(replay.blocks[position]) if position in run.accepted else None
            if block and block.transactions and (culprit := last_writer(replay, position, values)):
                return _blamed(replay, Explanation(block=position), position, block, culprit, limit)
    return Explanation(remarks=("no claim about a block fails, so no transaction is at fault",))


def _blamed(
    replay: Replay,
    found: Explanation,
    position: int,
    block: Block,
    culprit: Culprit,
    limit: int | None,
) -> Explanation:
    index = culprit.transaction
    remark = f"looking at transaction {index} of block {position}: {culprit.ground}"
    found = _remarking(evolve(found, transaction=index), remark)
    if index >= len(block.transactions):
        return found
    states = replay.states(position, index, index + 1)
    if len(states) == 2:
        found = evolve(found, changes=state_changes(*states))
    elif states:
        return _remarking(found, "the transaction did not run, so it has no trace")
    return _traced(found, replay, block.transactions[index].gas_limit, limit)


def _traced(found: Explanation, replay: Replay, gas: int, limit: int | None) -> Explanation:
    engine = replay.options.engine
    if not engine.traces:
        return _remarking(found, f"{engine.name} has no tracer")
    if limit is None:
        return found
    if gas <= limit:
        collector = _BoundedCollector()
        replay.trace(found.block, found.transaction, collector)
        if collector.room >= 0 and collector.events:
            return evolve(found, trace=tuple(collector.events))
    return _excerpted(found, replay)


def _excerpted(found: Explanation, replay: Replay) -> Explanation:
    claims = (each.claim for each in (*replay.verdict.mismatches, *found.differences))
    slots = re.findall(r"\.storage\[(0x[0-9a-f]+)\]", " ".join(claims))
    excerpt = Excerpt({int(slot, 16) for slot in slots})
    replay.trace(found.block, found.transaction, excerpt)
    events, first, remark = excerpt.taken()
    if not events:
        return _remarking(found, "the engine traced no step")
    found = evolve(found, trace=events, first_step=first, untraced=bool(remark))
    return _remarking(found, remark) if remark else found


class _BoundedCollector:
    wants_memory = False

    def __init__(self) -> None:
        self.events: list[Step | Exit] = []
        self.room = LARGEST_TRACE

    def record(self, event: Step | Exit) -> None:
        self.room -= len(trace_line(event))
        if self.room < 0:
            raise LimitExceededError("the trace is too large")  # This ends the replay.
        self.events.append(event)


def _remarking(found: Explanation, remark: str) -> Explanation:
    return evolve(found, remarks=(*found.remarks, remark))
