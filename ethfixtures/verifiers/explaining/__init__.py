"""Why a case fails: the transaction at fault, what it changed, and its trace."""

from collections.abc import Sequence
from typing import Final

from attrs import evolve, frozen

from ethfixtures.chain.probe import FINISHED, Probe
from ethfixtures.engines.chains import Import
from ethfixtures.evm.limits import LimitExceededError
from ethfixtures.evm.trace_lines import trace_line
from ethfixtures.evm.tracing import Exit, Step
from ethfixtures.models.account import Allocation
from ethfixtures.models.base import BaseFixture
from ethfixtures.models.blockchain import BlockchainTest
from ethfixtures.models.engine import EngineTest
from ethfixtures.state.changes import Change, state_changes
from ethfixtures.state.scheme import Scheme
from ethfixtures.verifiers.claims.values import compare_accounts
from ethfixtures.verifiers.explaining.culprit import Blame, block_at_fault, transaction_at_fault
from ethfixtures.verifiers.explaining.replay import Replay, Snapshots, writers
from ethfixtures.verifiers.formats.blockchain import decoded_block
from ethfixtures.verifiers.options import DEFAULT_OPTIONS, Options
from ethfixtures.verifiers.results import Case, Mismatch, Result
from ethfixtures.wire.block import Block

TRACED_GAS_LIMIT: Final = 400_000
"""The Go runners' limit on the gas of a transaction that is traced unasked."""

LARGEST_TRACE: Final = 64 << 20
"""In bytes of JSON. Within the gas limit, only a deep stack in a long loop passes it."""

_MOST_VALUES_FOLLOWED: Final = 100
_MOST_BLOCKS_SEARCHED: Final = 8  # Each costs a run of the whole chain.


@frozen(kw_only=True)
class Explanation:
    """What running a case again shows. `remarks` say why any part is missing."""

    block: int | None = None  # Its position in the fixture's blocks or payloads.
    transaction: int | None = None  # Its position in that block; 0 in a state test.
    remarks: tuple[str, ...] = ()
    # From the fixture's post-state, where a rejection kept the verifier from comparing it.
    differences: tuple[Mismatch, ...] = ()
    changes: tuple[Change, ...] = ()
    trace: tuple[Step | Exit, ...] = ()
    untraced: bool = False  # There are steps, or may be, that `trace` leaves out.


def explain(
    fixture: BaseFixture,
    result: Result,
    *,
    options: Options = DEFAULT_OPTIONS,
    gas_limit: int = TRACED_GAS_LIMIT,
) -> Explanation:
    """Run the result's case again, under the options that gave it, and look inside.

    The trace is gathered if the transaction's gas limit is at most `gas_limit`.
    """
    scheme = Scheme(result.scheme) if result.scheme else None
    replay = Replay(fixture, Case(result.fork, result.index), scheme, options)
    if isinstance(fixture, BlockchainTest | EngineTest):
        return _explain_chain(replay, fixture, result.mismatches, gas_limit)
    return _explain_state(replay, gas_limit) if fixture.format == "state" else Explanation()


def _explain_state(replay: Replay, gas_limit: int) -> Explanation:
    result, witness = replay.run()
    case, execution = witness.case, witness.execution
    if case is None or execution is None:
        return Explanation(remarks=(f"the transaction cannot be run: {result.reason}",))
    changes = state_changes(case.pre, execution.world.accounts())
    found = Explanation(transaction=0, changes=changes)
    if execution.rejected:
        return _remarking(found, "the transaction was rejected, so it has no trace")
    if execution.gas_used:
        ending = f"failed ({execution.error})" if execution.error else "succeeded"
        found = _remarking(found, f"the transaction {ending} and used {execution.gas_used:,} gas")
    return _traced(found, replay, case.transaction.gas_limit, gas_limit)


def _explain_chain(
    replay: Replay, test: BlockchainTest | EngineTest, mismatches: Sequence[Mismatch], limit: int
) -> Explanation:
    if any(each.claim == "blocktest" for each in mismatches):
        return _as_a_whole(replay)
    position = block_at_fault(mismatches)
    if position is None:
        return _explain_end(replay, test, mismatches, limit)
    found, block = Explanation(block=position), decoded_block(replay.blocks[position])
    if block is None:
        return _remarking(found, "the block does not decode, so no transaction ran")
    # The post-state is that of the last block, and the verifier stops short of it at a rejection.
    expected = test.post_state if _is_head(test, position, block) else None
    snapshots = Snapshots(*([FINISHED] if expected is not None else []))
    _, witness = replay.run(Probe(look=snapshots), position)
    if witness.chain is None:
        return _as_a_whole(replay)
    outcome = witness.imports.get(replay.blocks[position], Import())
    blame = transaction_at_fault(position, block, outcome, mismatches)
    if expected is not None and outcome.rejected and (state := snapshots.taken.get(FINISHED)):
        found = evolve(found, differences=tuple(compare_accounts("postState", expected, state)))
        blame = blame or _last_writer(replay, position, state_changes(expected, state))
    if not block.transactions:
        return _remarking(found, "the block has no transaction")
    if blame is None:
        count = len(block.transactions)
        remark = f"which of the block's {count} transactions is at fault, if any, cannot be told"
        return _remarking(evolve(found, untraced=replay.options.engine.traces), remark)
    return _blamed(found, replay, block, blame, limit)


def _is_head(test: BlockchainTest | EngineTest, position: int, block: Block) -> bool:
    """The stated hash comes first, since WBFT leaves the seals out of a block's hash."""
    stated = test.blocks[position].header if isinstance(test, BlockchainTest) else None
    return (stated or block.header).hash == test.last_block_hash


def _as_a_whole(replay: Replay) -> Explanation:
    remark = "the engine judges only the whole chain, so the transaction at fault is not known"
    return Explanation(remarks=(remark,), untraced=replay.options.engine.traces)


def _explain_end(
    replay: Replay, test: BlockchainTest | EngineTest, mismatches: Sequence[Mismatch], limit: int
) -> Explanation:
    """Every block met its fate, yet the fixture may state other accounts than its headers do."""
    found = Explanation(remarks=("no claim about a block fails, so no transaction is at fault",))
    if test.post_state is None or not any(
        each.claim.startswith("postState[") for each in mismatches
    ):
        return found
    _, witness = replay.run()
    state = witness.final_state()
    accounts: Allocation = test.post_state if state is None else state.accounts()
    values = state_changes(test.post_state, accounts)
    for position in reversed(range(len(replay.blocks))[-_MOST_BLOCKS_SEARCHED:]):
        block = decoded_block(replay.blocks[position])
        accepted = not witness.imports.get(replay.blocks[position], Import()).rejected
        if block is None or not (block.transactions and accepted):
            continue
        if blame := _last_writer(replay, position, values):
            return _blamed(Explanation(block=position), replay, block, blame, limit)
    return found


def _last_writer(replay: Replay, position: int, values: Sequence[Change]) -> Blame | None:
    # Every transaction moves the coinbase's balance, so balances tell least.
    telling = [value for value in values if value.field != "balance"] or values
    changers = writers(replay, position, telling[:_MOST_VALUES_FOLLOWED]) if values else []
    if not changers or (len(changers) > 1 and telling[0].field == "balance"):
        return None
    which = "only one" if len(changers) == 1 else f"last of {len(changers)}"
    return Blame(changers[-1], f"it is the {which} in the block to change what differs")


def _blamed(
    found: Explanation, replay: Replay, block: Block, blame: Blame, limit: int
) -> Explanation:
    index = blame.transaction
    found = _remarking(
        evolve(found, transaction=index),
        f"looking at transaction {index} of block {found.block}: {blame.ground}",
    )
    if index >= len(block.transactions):
        return found
    snapshots = Snapshots(index, index + 1)
    replay.run(Probe(look=snapshots), found.block)
    if len(snapshots.taken) == 2:
        found = evolve(found, changes=state_changes(*snapshots.taken.values()))
    elif snapshots.taken:
        return _remarking(found, "the transaction did not run, so it has no trace")
    return _traced(found, replay, block.transactions[index].gas_limit, limit)


def _traced(found: Explanation, replay: Replay, gas: int, limit: int) -> Explanation:
    engine = replay.options.engine
    if not engine.traces:
        return _remarking(found, f"{engine.name} has no tracer")
    if gas > limit:
        remark = f"no trace is shown, as the gas limit of {gas:,} is over {limit:,}"
        return _remarking(evolve(found, untraced=True), remark)
    collector = _BoundedCollector()
    replay.run(
        collector if found.block is None else Probe(found.transaction, collector), found.block
    )
    if collector.room < 0:
        remark = f"no trace is shown, as it is over {LARGEST_TRACE >> 20} MiB"
        return _remarking(evolve(found, untraced=True), remark)
    if not collector.events:
        return _remarking(found, "the engine traced no step of the transaction")
    return evolve(found, trace=tuple(collector.events))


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
