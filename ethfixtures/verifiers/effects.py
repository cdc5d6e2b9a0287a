"""What a case does under any fork's rules, whatever it claims."""

from collections import Counter
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, cast

from attrs import define, evolve, field

from ethfixtures.chain.block import execute_block
from ethfixtures.chain.body import identify_senders
from ethfixtures.chain.consensus.engines import consensus_engine
from ethfixtures.chain.consensus.protocol import ChainSettings
from ethfixtures.chain.genesis import genesis_database
from ethfixtures.chain.link import Link
from ethfixtures.chain.payload import payload_block
from ethfixtures.chain.tree import block_hash
from ethfixtures.engines.chains import StateView
from ethfixtures.engines.errors import UnsupportedCaseError
from ethfixtures.evm.environment import BlockEnvironment
from ethfixtures.forks.chain_config import schedule_for
from ethfixtures.forks.fork import GAS_PER_BLOB, Fork
from ethfixtures.forks.standalone import latest_fork
from ethfixtures.models.base import BaseFixture
from ethfixtures.models.config import Config
from ethfixtures.models.rejections import Rejection
from ethfixtures.state.journal import State
from ethfixtures.state.scheme import DEFAULT_SCHEME
from ethfixtures.verifiers import dispatch
from ethfixtures.verifiers.formats import state, transaction
from ethfixtures.verifiers.formats.blockchain import decoded_block
from ethfixtures.verifiers.formats.chain import pinned
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import Case, ChainRun
from ethfixtures.wire.block import Block, encode_block
from ethfixtures.wire.receipt import Log
from ethfixtures.wire.transaction import Transaction

if TYPE_CHECKING:
    from ethfixtures.models.blockchain import BlockchainTest
    from ethfixtures.models.engine import EngineTest
    from ethfixtures.models.state import StateTest
    from ethfixtures.models.transaction import TransactionTest


class Ran(NamedTuple):
    """A transaction that was valid."""

    gas: int
    succeeded: bool = True
    logs: tuple[Log, ...] = ()


@define
class Effects:
    """Transactions and blocks go by their place in the fixture."""

    rejections: dict[str, str] = field(factory=dict)  # Empty for a place that is valid.
    ran: dict[str, Ran] = field(factory=dict)
    state: StateView | None = None
    fees: Counter[bytes] = field(factory=Counter)  # What they added to each balance in that state.


Under = Callable[[Case, str], Effects]
"""From one of a test's cases, and the name of the fork to run it under."""


def effects_of(test: BaseFixture, options: Options) -> Under:
    """The built-in engine runs it. Its format must have transactions."""
    if test.format == "state":
        return _of_state_test(cast("StateTest", test), options)
    if test.format == "transaction":
        return _of_transaction_test(cast("TransactionTest", test), options)
    return _of_chain_test(cast("BlockchainTest | EngineTest", test), options)


def _config_for(name: str, case: Case, config: Config | None) -> Config | None:
    """A config that starts forks would win over the name."""
    if config is None or name == case.fork:
        return config
    starts = ("Block", "Time", "TotalDifficulty")
    return evolve(config, chain={k: v for k, v in config.chain.items() if not k.endswith(starts)})


def _of_state_test(test: "StateTest", options: Options) -> Under:
    own = state.checker(test, options)
    bare = evolve(test, config=None)

    def under(case: Case, name: str) -> Effects:
        config = _config_for(name, case, own.config)
        fork = state.checker(bare, evolve(options, config=config)).fork(name)
        expectation = test.post[case.fork][case.index or 0]
        subject = own.transaction(expectation, fork)
        given, done = own.execute(expectation, subject, fork, DEFAULT_SCHEME)
        effects = Effects({"transaction": done.error if done.rejected else ""}, state=done.world)
        if not done.rejected and given.sender is not None:
            effects.ran["transaction"] = Ran(done.gas_used, not done.error, done.logs)
            effects.fees = _fees(given.transaction, given.sender, done.gas_used, given.block, fork)
        return effects

    return under


def _of_transaction_test(test: "TransactionTest", options: Options) -> Under:
    vectors = dict(zip(transaction.cases(test), test.cases(), strict=True))

    def under(case: Case, name: str) -> Effects:
        config = _config_for(name, case, test.config or options.config)
        fork, encoded = latest_fork(name, config, options.forks), vectors[case].transaction_bytes
        found = options.engine.judge_transaction(encoded, fork, fork.chain_id)
        ran = {} if found.rejected else {"transaction": Ran(found.intrinsic_gas or 0)}
        return Effects({"transaction": found.error if found.rejected else ""}, ran)

    return under


def _of_chain_test(test: "BlockchainTest | EngineTest", options: Options) -> Under:
    """Every header holds the old rules' results, so only its inputs are read."""
    if test.format == "blockchain":
        chain = cast("BlockchainTest", test)
        key, encodings = "blocks", [each.rlp for each in chain.blocks]
        empty: BaseFixture = evolve(chain, blocks=())
    else:
        calls = cast("EngineTest", test)
        key = "engineNewPayloads"
        encodings = [encode_block(payload_block(each.params)) for each in calls.payloads]
        empty = evolve(calls, payloads=(), sync_payload=None, sync_payloads=None)
    # The verifier finds the genesis. It needs the blocks only to hold a config against them.
    has_config = test.config is not None and bool(test.config.chain)
    opened = dispatch.checker(test if has_config else empty, options)(Case(test.network), None)
    if not isinstance(start := opened.run, ChainRun):
        raise UnsupportedCaseError(opened.reason)
    blocks = {f"{key}[{at}]": decoded_block(each) for at, each in enumerate(encodings)}

    def under(case: Case, name: str) -> Effects:
        config = _config_for(name, case, test.config or options.config)
        schedule = pinned(schedule_for(name, config, options.forks), options)
        replay = _Replay(start, ChainSettings(schedule))
        for place, block in blocks.items():
            if block is not None:
                replay.add(place, block)
        return replay.ending_at(test.last_block_hash)

    return under


class _Replay:
    """Blocks on the hashes that the fixture gave them, each on its parent's state."""

    def __init__(self, start: ChainRun, settings: ChainSettings) -> None:
        self._settings, self._named = settings, start.settings
        self._database = genesis_database(start.accounts, DEFAULT_SCHEME)
        name = block_hash(start.genesis, start.settings)
        self._links = {name: Link(name, start.genesis, (), None, self._database.mark())}
        self._fees: dict[bytes, Counter[bytes]] = {}
        self._effects = Effects()

    def add(self, place: str, block: Block) -> None:
        header, schedule = block.header, self._settings.schedule
        if (parent := self._links.get(header.parent_hash)) is None:
            return
        fork = schedule.fork_at(header.number, header.timestamp, parent.total_difficulty)
        consensus = consensus_engine(fork, self._settings)
        senders, faults = identify_senders(block, fork, schedule.chain_id)
        self._database.restore(parent.state)
        journal = State(self._database, fork.has_block_access_list)
        run = execute_block(journal, block, senders, parent, fork, schedule, consensus, None)
        # No genesis has the system contracts of a later fork.
        faults += [it for it in run.faults if Rejection.SYSTEM_CONTRACT_EMPTY not in it.reasons]
        self._effects.rejections[place] = str(faults[0]) if faults else ""
        if faults:
            return
        journal.commit()
        name = block_hash(header, self._named)
        self._links[name] = Link(name, header, block.uncles, parent, self._database.mark())
        fees = self._fees[name] = Counter()
        environment, paid = run.environment, 0
        for at, receipt in enumerate(run.receipts):
            gas, paid = receipt.cumulative_gas_used - paid, receipt.cumulative_gas_used
            ran = Ran(gas, receipt.succeeded, receipt.logs)
            self._effects.ran[f"{place}.transactions[{at}]"] = ran
            fees.update(_fees(block.transactions[at], senders[at] or b"", gas, environment, fork))

    def ending_at(self, head: bytes) -> Effects:
        if (link := self._links.get(head)) is not None:
            self._database.restore(link.state)
            self._effects.state = self._database
            for each in link.lineage(len(self._links)):
                self._effects.fees.update(self._fees.get(each.hash, {}))
        return self._effects


def _fees(
    tx: Transaction, sender: bytes, gas: int, block: BlockEnvironment, fork: Fork
) -> Counter[bytes]:
    tip = tx.max_priority_fee_per_gas if block.required_tip is None else block.required_tip
    price = min(tip + block.base_fee, tx.max_fee_per_gas)
    blob_fee = len(tx.blob_hashes) * GAS_PER_BLOB * block.blob_fee(fork) if tx.blob_hashes else 0
    fees = Counter({tx.fee_payer or sender: -gas * price - blob_fee})
    fees[block.coinbase] += gas * (price - block.base_fee)
    return fees
