"""Drafts of several blocks, with invalid ones and side branches."""

from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar, Final

from attrs import evolve, field, frozen

from ethfixtures.chain.header import gas_limit_bounds
from ethfixtures.chain.link import Link
from ethfixtures.drafts.draft import Draft
from ethfixtures.drafts.expectations import Expect, expectations
from ethfixtures.drafts.parties import first_state
from ethfixtures.drafts.state import COINBASE
from ethfixtures.drafts.transactions import Terms, Transaction, signed, unsigned
from ethfixtures.drafts.values import (
    Tampering,
    Who,
    address_of,
    require_fields,
    require_numbers,
    several,
    tampered,
)
from ethfixtures.evm.environment import blob_base_fee
from ethfixtures.forks.chain_config import schedule_for
from ethfixtures.forks.checks import suggestion
from ethfixtures.models.primitives import Address, Json
from ethfixtures.models.value import Value
from ethfixtures.verifiers.filling.api import chain_name, forks_with
from ethfixtures.verifiers.filling.blockchain import (
    genesis_base_fee,
    genesis_difficulty,
    with_system_contracts,
)
from ethfixtures.verifiers.filling.builder import ChainBuilder
from ethfixtures.verifiers.filling.errors import FillError
from ethfixtures.verifiers.filling.filled import Filled, Format, Variant
from ethfixtures.verifiers.filling.intent import Intent, Intents, require_known_forks
from ethfixtures.verifiers.options import Options
from ethfixtures.wire import block as wire
from ethfixtures.wire.header import Header

_GENESIS: Final = "genesis"
_SECONDS: Final = 12
_BODY: Final = ("transactions", "uncles", "withdrawals")


@frozen(kw_only=True)
class Genesis(Value):
    """A fork ignores the fields that it lacks."""

    gas_limit: int = 30_000_000
    timestamp: int = 0
    base_fee: int | None = None
    """By default 8, so that block 1 has 7 as a state draft does. Under WBFT, the lowest."""
    gas_used: int = 0
    difficulty: int = 0
    """Before the Merge it is at least 131,072."""
    excess_blob_gas: int = 0
    extra_data: bytes = b""


@frozen
class Withdrawal(Value):
    to: Who
    gwei: int
    validator: int = field(default=0, kw_only=True)

    def __attrs_post_init__(self) -> None:
        address_of(self.to)
        require_numbers(gwei=self.gwei, validator=self.validator)


def _transactions(given: Transaction | Iterable[Transaction]) -> tuple[Transaction, ...]:
    return several("transactions", given, Transaction)


def _withdrawals(given: Withdrawal | Iterable[Withdrawal]) -> tuple[Withdrawal, ...]:
    return several("withdrawals", given, Withdrawal)


@frozen
class Block(Value):
    """What a proposer chooses. The rules decide the rest of the header."""

    transactions: tuple[Transaction, ...] = field(default=(), converter=_transactions)
    name: str | None = field(default=None, kw_only=True)
    parent: str | None = field(default=None, kw_only=True)
    """An earlier block's name, or `"genesis"`. By default, the last valid block."""
    timestamp: int | None = field(default=None, kw_only=True)
    """By default, 12 seconds after the parent's."""
    coinbase: Who = field(default=COINBASE, kw_only=True)
    gas_limit: int | None = field(default=None, kw_only=True)
    extra_data: bytes = field(default=b"", kw_only=True)
    random: int = field(default=0, kw_only=True)
    beacon_root: int = field(default=0, kw_only=True)
    slot_number: int | None = field(default=None, kw_only=True)
    """By default, the block's number."""
    withdrawals: tuple[Withdrawal, ...] = field(default=(), kw_only=True, converter=_withdrawals)
    uncles: Sequence["Block | str"] = field(default=(), kw_only=True)
    """Earlier blocks by name, or empty ones, which by default are siblings of the parent."""
    sealing: object = field(default=None, kw_only=True)
    """Choices that the consensus engine reads: under WBFT, a `Sealing`."""
    tamper: Tampering = field(factory=dict, kw_only=True)
    """Fields to change after execution, by their names in `wire.header.Header`. None drops one."""
    expect: tuple[Expect, ...] = field(default=(), kw_only=True, converter=expectations)
    """Its rejection, or else what its transactions do together and the state after it."""

    def __attrs_post_init__(self) -> None:
        address_of(self.coinbase)
        numbers = "timestamp", "gas_limit", "random", "beacon_root", "slot_number"
        require_numbers(**{name: getattr(self, name) for name in numbers})
        require_fields(self.tamper, (*Header.FIELDS, *_BODY))
        object.__setattr__(self, "uncles", several("uncles", self.uncles, Block | str))
        for each in self.uncles:
            if isinstance(each, Block) and (each.transactions or each.expect or each.name):
                raise ValueError(
                    "an uncle is only a header: it has no transactions, name or expect"
                )


def _blocks(given: Block | Iterable[Block]) -> tuple[Block, ...]:
    return several("blocks", given, Block)


@frozen
class ChainDraft(Draft):
    """The blocks are sent in order. `expect` is about the state at the head, after them all."""

    formats: ClassVar[tuple[Format, ...]] = ("blockchain", "engine")

    blocks: tuple[Block, ...] = field(converter=_blocks)
    genesis: Genesis = field(factory=Genesis, kw_only=True)

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        known = {_GENESIS}
        for block in self.blocks:
            uncles = (it.parent if isinstance(it, Block) else it for it in block.uncles)
            for name in (block.parent, *uncles):
                if name is not None and name not in known:
                    hint = suggestion(str(name), known)
                    raise ValueError(f"{self.name}: no earlier block is named {name!r:.80}{hint}")
            if block.name in known:
                raise ValueError(f"{self.name}: two blocks are named {block.name!r}")
            known |= {block.name} if block.name else set()

    def _filled(
        self, names: Sequence[str], format_name: Format, info: dict[str, Json], options: Options
    ) -> list[Filled]:
        pre, intents = first_state(self.accounts, (self.blocks, self.expect)), self._stated()
        require_known_forks(intents, [*names, *(each.name for each in options.forks)])
        filled = []
        for network in forks_with(format_name, names, options):
            schedule = schedule_for(network, self.config, options.forks)
            fee = self.genesis.base_fee
            genesis = Header(
                gas_limit=self.genesis.gas_limit,
                timestamp=self.genesis.timestamp,
                gas_used=self.genesis.gas_used,
                base_fee_per_gas=genesis_base_fee(schedule, 8) if fee is None else fee,
                difficulty=genesis_difficulty(schedule, self.genesis.difficulty),
                excess_blob_gas=self.genesis.excess_blob_gas,
                extra_data=self.genesis.extra_data,
            )
            accounts = with_system_contracts(pre, schedule)
            builder = ChainBuilder(network, genesis, accounts, self.config, intents, options)
            proposer = _Proposer(builder)
            for block in self.blocks:
                proposer.send(block)
            test = builder.finish(format_name, chain_name(self.name, network, names), "", info)
            filled.append(Filled(test, {Variant(network): builder.fates()}))
        return filled

    def _stated(self) -> Intents:
        return tuple(self._intents())

    def _intents(self) -> Iterator[Intent]:
        for position, block in enumerate(self.blocks):
            for index, transaction in enumerate(block.transactions):
                for each in transaction.expect:
                    yield evolve(each.intent, block=position, transaction=index)
            yield from (evolve(each.intent, block=position) for each in block.expect)
        yield from (each.intent for each in self.expect)


class _Proposer:
    """Turns each draft of a block into bytes, on the chain as it then is."""

    def __init__(self, builder: ChainBuilder) -> None:
        self._builder = builder
        self._last = builder.root
        self._named: dict[str, Link | None] = {_GENESIS: builder.root}
        self._withdrawals = {builder.root.hash: 0}  # How many there were, up to each block.

    def send(self, draft: Block) -> None:
        parent = self._link(draft.parent) if draft.parent else self._last
        link = self._builder.send(wire.encode_block(self._built(draft, parent)))
        if draft.name:
            self._named[draft.name] = link
        if link is not None:
            self._last = link
            self._withdrawals[link.hash] = self._withdrawals[parent.hash] + len(draft.withdrawals)

    def _link(self, name: str) -> Link:
        if (link := self._named[name]) is None:
            raise FillError(f"the block {name!r} is invalid, so nothing can be built on it")
        return link

    def _built(self, draft: Block, parent: Link) -> wire.Block:
        builder, header = self._builder, self._header(draft, parent)
        fork, consensus = builder.rules(header, parent)
        state, blobs = builder.state_of(parent), fork.blobs
        excess = header.excess_blob_gas or 0
        terms = Terms(
            chain_id=builder.settings.schedule.chain_id,
            is_protected=fork.has_replay_protection,
            base_fee=header.base_fee_per_gas or 0,
            required_tip=consensus.required_tip(header) or 0,
            blob_base_fee=blob_base_fee(excess, blobs.base_fee_update_fraction) if blobs else 1,
            nonce_of=lambda address: state.account(address).nonce,
        )
        spent: dict[Address, int] = {}
        withdrawals = tuple(
            wire.Withdrawal(index, each.validator, address_of(each.to), each.gwei)
            for index, each in enumerate(draft.withdrawals, self._withdrawals[parent.hash])
        )
        block = wire.Block(
            header=header,
            transactions=tuple(signed(it, unsigned(it, terms, spent)) for it in draft.transactions),
            uncles=tuple(self._uncle(each, parent) for each in draft.uncles),
            withdrawals=withdrawals if withdrawals or fork.has_withdrawals else None,
        )

        def tamper(block: wire.Block) -> wire.Block:
            header = tampered(block.header, draft.tamper)
            return tampered(block.replace(header=header), draft.tamper) if draft.tamper else block

        return builder.seal(block, parent, draft.sealing, tamper)

    def _header(self, draft: Block, parent: Link) -> Header:
        before = parent.header
        choices = Header(
            coinbase=address_of(draft.coinbase),
            timestamp=before.timestamp + _SECONDS if draft.timestamp is None else draft.timestamp,
            extra_data=draft.extra_data,
            mix_hash=draft.random.to_bytes(32),
            parent_beacon_block_root=draft.beacon_root.to_bytes(32),
            slot_number=before.number + 1 if draft.slot_number is None else draft.slot_number,
        )
        usual = sum(gas_limit_bounds(before, self._builder.rules(choices, parent)[0])) // 2
        header = self._builder.propose(choices.replace(gas_limit=usual), parent, draft.sealing)
        if draft.coinbase != COINBASE and header.coinbase != choices.coinbase:
            raise FillError("a WBFT block's coinbase signs it, so it must be a Validator")
        return header if draft.gas_limit is None else header.replace(gas_limit=draft.gas_limit)

    def _uncle(self, uncle: Block | str, parent: Link) -> Header:
        if isinstance(uncle, str):
            return self._link(uncle).header
        above = self._link(uncle.parent) if uncle.parent else parent.parent or parent
        return self._built(uncle, above).header
