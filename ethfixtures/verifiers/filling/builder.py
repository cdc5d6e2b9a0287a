"""Growing a chain block by block, holding each against the intent, and writing it as a test."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from attrs import asdict, evolve

from ethfixtures.chain.block import execute_block
from ethfixtures.chain.body import identify_senders
from ethfixtures.chain.building import child_header, executed_block, fork_after
from ethfixtures.chain.consensus.engines import consensus_engine
from ethfixtures.chain.consensus.protocol import ChainSettings, ConsensusEngine
from ethfixtures.chain.consensus.wbft.stand_ins import is_stand_in
from ethfixtures.chain.faults import Fault
from ethfixtures.chain.genesis import genesis_database
from ethfixtures.chain.link import Link
from ethfixtures.chain.probe import Probe
from ethfixtures.chain.tree import BlockTree, Insertion
from ethfixtures.engines.builtin import BUILT_IN
from ethfixtures.engines.builtin.chain import rejection
from ethfixtures.forks.chain_config import schedule_for
from ethfixtures.forks.fork import Consensus, Fork
from ethfixtures.forks.schedule import Schedule
from ethfixtures.models.account import Allocation
from ethfixtures.models.blockchain import BlockchainTest, DecodedBlock, FixtureBlock
from ethfixtures.models.config import Config
from ethfixtures.models.decoded import DecodedWithdrawal
from ethfixtures.models.engine import EngineTest
from ethfixtures.models.primitives import Hash32, Json
from ethfixtures.state.journal import State
from ethfixtures.state.scheme import DEFAULT_SCHEME
from ethfixtures.verifiers import dispatch
from ethfixtures.verifiers.claims.headers import spell_out
from ethfixtures.verifiers.filling.errors import FillError, IntentError
from ethfixtures.verifiers.filling.filled import REJECTED_BLOCK, Fates, fate_of_call
from ethfixtures.verifiers.filling.intent import Intents, account_in, state_mismatches, with_intents
from ethfixtures.verifiers.filling.payloads import new_payload
from ethfixtures.verifiers.filling.spelling import (
    engine_label,
    exception_name,
    filled_config,
    filling_info,
    spelled_transaction,
)
from ethfixtures.verifiers.filling.watching import BlockWatch
from ethfixtures.verifiers.formats.chain import derive_genesis, pinned
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import Status
from ethfixtures.wire.block import Block, decode_block, encode_block
from ethfixtures.wire.decoding import DecodeError
from ethfixtures.wire.header import Header


class _Sent(NamedTuple):
    encoded: bytes
    block: Block | None  # None if it does not decode.
    insertion: Insertion


def is_wbft(schedule: Schedule) -> bool:
    return schedule.activations[0].fork.consensus is Consensus.WBFT


class ChainBuilder:
    """`propose` a header, `seal` a block under it, `send` that; at the end, `finish`."""

    def __init__(
        self,
        network: str,
        genesis: Header,
        pre: Allocation,
        config: Config | None,
        intents: Intents,
        options: Options,
    ) -> None:
        schedule = pinned(schedule_for(network, config, options.forks), options)
        if is_wbft(schedule):
            from ethfixtures.verifiers.filling.stablenet import completed_config

            config = completed_config(config, schedule, pre, options.contracts)
            schedule = schedule_for(network, config, options.forks)
        self._forks = [each.fork for each in schedule.activations]
        self._network, self._pre, self._config = network, pre, config
        self._intents, self._options = intents, options
        # `t8n` knows nothing of WBFT, so such a chain is built here and only confirmed.
        executor = None if is_wbft(schedule) else options.engine.block_executor()
        self.settings = ChainSettings(schedule, executor=executor)
        consensus = consensus_engine(self._forks[0], self.settings)
        database = genesis_database(consensus.genesis_accounts(pre), DEFAULT_SCHEME)
        genesis = genesis.replace(extra_data=consensus.genesis_extra_data(genesis.extra_data))
        self._genesis = derive_genesis(genesis, database.root, schedule)
        self._tree = BlockTree(self._genesis.header, database, self.settings)
        self.root = self._tree.head
        self._sent: list[_Sent] = []

    def state_of(self, link: Link) -> State:
        """To read from, until the builder is next used."""
        return State(self._tree.state_of(link))

    def rules(self, header: Header, parent: Link) -> tuple[Fork, ConsensusEngine]:
        fork = fork_after(parent, header, self.settings)
        return fork, consensus_engine(fork, self.settings)

    def propose(self, choices: Header, parent: Link, sealing: object = None) -> Header:
        """The header that a child of `parent` is executed under. Only free fields are chosen."""
        header = child_header(choices, parent, self.settings)
        return self.rules(header, parent)[1].prepare(header, parent, self.state_of(parent), sealing)

    def seal(
        self,
        block: Block,
        parent: Link,
        sealing: object = None,
        tamper: Callable[[Block], Block] = lambda block: block,
    ) -> Block:
        """Execute, tamper and then seal, so that a seal is sound even on a wrong header."""
        executed = executed_block(block, parent, self._tree.state_of(parent), self.settings)
        return self.rules(block.header, parent)[1].seal(tamper(executed), parent, sealing)

    def send(self, encoded: bytes) -> Link | None:
        """Add a block to the test. Gives None if it is rejected, and raises if not as meant."""
        position, block, link = len(self._sent), None, None
        try:
            block = decode_block(encoded)
        except DecodeError as error:
            insertion = Insertion((), [Fault(error.reasons, str(error))])
        parent = self._tree.links.get(block.header.parent_hash) if block else None
        header = block.header if block else self._tree.head.header
        fork, consensus = self.rules(header, parent or self._tree.head)
        watch = BlockWatch(self._intents, position, self._network, fork.name)
        if block is not None:
            probe = watch.probe
            if probe is not None and parent is not None and self.settings.executor is not None:
                self._look_inside(block, parent, fork, probe)
                probe = None
            insertion = self._tree.insert(block, len(encoded), probe)
            link = None if insertion.faults else self._tree.links[consensus.block_hash(header)]
        self._sent.append(_Sent(encoded, block, insertion))
        with self._blaming_stand_ins():
            watch.judge(block, insertion, partial(self.state_of, link or parent or self._tree.head))
        return link

    def _look_inside(self, block: Block, parent: Link, fork: Fork, probe: Probe) -> None:
        """`t8n` shows no state between transactions, so the intent is held against ours."""
        schedule = self.settings.schedule
        state = State(self._tree.state_of(parent).branch(), fork.has_block_access_list)
        senders, _ = identify_senders(block, fork, schedule.chain_id)
        consensus = consensus_engine(fork, ChainSettings(schedule))
        execute_block(state, block, senders, parent, fork, schedule, consensus, probe)

    def fates(self) -> Fates:
        return tuple(
            REJECTED_BLOCK
            if each.insertion.faults
            else tuple(fate_of_call(it.succeeded) for it in each.insertion.receipts or ())
            for each in self._sent
        )

    def finish(
        self, format_name: str, name: str, path: str, info: Mapping[str, Json]
    ) -> BlockchainTest | EngineTest:
        """The test, once the head is as meant and any other engine has passed it."""
        with self._blaming_stand_ins():
            self._judge_end()
        head, wbft = self._tree.head, is_wbft(self.settings.schedule)
        genesis = spell_out(self._genesis.header, self.root.hash)
        post_state = dict(sorted(self._tree.state_of(head).accounts().items()))
        config = evolve(filled_config(self._config, self._forks), network=self._network)
        filler = self._options.engine if self.settings.executor else BUILT_IN
        info = with_intents(filling_info(info, filler, format_name), self._intents)
        test: BlockchainTest | EngineTest
        if format_name == EngineTest.format:
            test = EngineTest(
                name,
                path,
                network=self._network,
                genesis=genesis,
                pre=self._pre,
                post_state=post_state,
                last_block_hash=Hash32(head.hash),
                config=config,
                payloads=tuple(
                    new_payload(f"blocks[{at}]", each.block, each.insertion, self.settings.schedule)
                    for at, each in enumerate(self._sent)
                ),
                info=info,
            )
        else:
            test = BlockchainTest(
                name,
                path,
                network=self._network,
                genesis=genesis,
                pre=self._pre,
                # The accounts would repeat the system contracts, which are most of the test.
                post_state=None if wbft else post_state,
                post_state_hash=Hash32(head.header.state_root) if wbft else None,
                last_block_hash=Hash32(head.hash),
                config=config,
                genesis_rlp=encode_block(self._genesis),
                blocks=tuple(map(self._fixture_block, self._sent)),
                seal_engine="WBFT" if wbft else "NoProof",
                info=info,
            )
        return test if self._options.engine is BUILT_IN else self._confirmed(test)

    @contextmanager
    def _blaming_stand_ins(self) -> Iterator[None]:
        try:
            yield
        except IntentError as error:
            config = self.settings.schedule.anzeon
            contracts = config.anzeon.system_contracts.named() if config else ()
            stand_ins = {each.address for _, each in contracts if is_stand_in(each.code)}
            blocks = (each.block for each in self._sent if each.block)
            if not any(tx.to in stand_ins for block in blocks for tx in block.transactions):
                raise
            hint = "the system contracts were stand-ins; --contracts names the real ones"
            raise IntentError(error.args[0], error.mismatches, hint) from None

    def _judge_end(self) -> None:
        head = self._tree.head
        fork = self.rules(head.header, head.parent)[0] if head.parent else self._forks[0]
        for each in self._intents or ():
            if each.indexes is not None:
                raise FillError("the intent has indexes, which only a state test has")
            if each.block is not None:
                if not 0 <= each.block < len(self._sent):
                    raise FillError(f"the intent is about block {each.block}, of {len(self._sent)}")
            elif each.exception or each.asks_for_call or each.transaction is not None:
                raise FillError("in a chain, only a block or a transaction has a result: say which")
            elif each.holds_under(self._network, fork.name):
                find = partial(account_in, self.state_of(head))
                if mismatches := list(state_mismatches(each, find)):
                    raise IntentError(f"{self._network}, at the head", mismatches)

    def _confirmed(self, test: BlockchainTest | EngineTest) -> BlockchainTest | EngineTest:
        engine = self._options.engine
        (result,) = dispatch.results(test, [DEFAULT_SCHEME], self._options)
        if result.status is not Status.PASS:
            raise FillError(
                f"{engine.name} does not confirm the blocks that were built: {result.reason}"
            )
        return evolve(test, info={**test.info, "confirmed-by": engine_label(engine)})

    def _fixture_block(self, sent: _Sent) -> FixtureBlock:
        faults = sent.insertion.faults
        parts = None if sent.block is None else self._spelled(sent.block, sent.insertion)
        if parts is not None and not faults:
            return FixtureBlock(rlp=sent.encoded, **asdict(parts, recurse=False))
        return FixtureBlock(rlp=sent.encoded, exception=_exception(faults), decoded=parts)

    def _spelled(self, block: Block, insertion: Insertion) -> DecodedBlock:
        header, listed = block.header, insertion.access_list
        withdrawals = tuple(
            DecodedWithdrawal(each.index, each.validator_index, each.address, each.amount)
            for each in block.withdrawals or ()
        )
        chain_id = self.settings.schedule.chain_id
        return DecodedBlock(
            header=spell_out(header, self.rules(header, self.root)[1].block_hash(header)),
            transactions=tuple(spelled_transaction(each, chain_id) for each in block.transactions),
            uncles=tuple(map(spell_out, block.uncles)),
            withdrawals=None if block.withdrawals is None else withdrawals,
            access_list=listed,
            number=header.number,
        )


def _exception(faults: Sequence[Fault]) -> str:
    refusal = rejection(faults)
    return exception_name(refusal.reasons, refusal.error)
