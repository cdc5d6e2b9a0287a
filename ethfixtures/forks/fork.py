"""The record of a fork's features. Rules ask for a feature, never for a fork's name or rank."""

from collections.abc import Callable, Iterable
from enum import Enum
from functools import cached_property, lru_cache
from typing import Concatenate, ParamSpec, Self, Unpack

from attrs import evolve, field, fields, frozen

from ethfixtures.forks import opcodes, precompiles
from ethfixtures.forks.checks import Record, changed, check_fields, check_range, require_known
from ethfixtures.forks.gas import Gas, SelfDestructs, StateGas, StorageWrites
from ethfixtures.forks.opcodes import Opcode
from ethfixtures.forks.precompiles import Precompile, PrecompileChanges
from ethfixtures.models.value import Plain
from ethfixtures.wire.transaction import FEE_DELEGATED

ETHER = 10**18
GAS_PER_BLOB = 2**17
_TRANSACTION_TYPES = frozenset({0, 1, 2, 3, 4, FEE_DELEGATED})
_MAX_DEPTH = 2**16


class Consensus(Enum):
    ETHASH = "ethash"
    BEACON = "beacon"
    WBFT = "wbft"


class DifficultyFormula(Enum):
    FRONTIER = "frontier"
    HOMESTEAD = "homestead"  # EIP-2
    BYZANTIUM = "byzantium"  # EIP-100


@frozen(kw_only=True)
class Blobs(Plain):
    """EIP-4844, counted in blobs. The defaults are Cancun's."""

    target: int = 3
    max: int = 6
    base_fee_update_fraction: int = 3_338_477
    max_per_transaction: int | None = None  # EIP-7594
    reserve_price: int = 0  # EIP-7918: the execution gas that a blob costs at the least.

    def __attrs_post_init__(self) -> None:
        check_fields(self, "blobs")
        if self.target > self.max:
            raise ValueError(f"blobs: the target, {self.target}, is above the max, {self.max}")
        if not self.base_fee_update_fraction:
            raise ValueError("blobs: the base fee's update fraction is a divisor, so not 0")


@frozen(kw_only=True)
class StableNet(Plain):
    """StableNet's account flags, protocol logs, native managers and base fee."""

    coin_adapter: int = 0x1000  # These two may call the managers.
    council: int = 0x1004
    manager_balance_gas: int = 4500  # For each balance that a manager writes.
    manager_flag_gas: int = 4500
    manager_new_account_gas: int = 25_000

    min_base_fee: int = 20 * 10**12  # Also that of a genesis.
    max_base_fee: int = 20 * 10**15
    base_fee_step_percent: int = 2
    busy_percent: int = 20  # The base fee rises after a block that is fuller than this,
    idle_percent: int = 6  # and falls after one that is emptier than this.

    def __attrs_post_init__(self) -> None:
        check_fields(self, "stablenet")
        check_range("stablenet", "min_base_fee", self.min_base_fee, 0, self.max_base_fee)
        check_range("stablenet", "base_fee_step_percent", self.base_fee_step_percent, 0, 100)
        check_range("stablenet", "busy_percent", self.busy_percent, 0, 100)
        check_range("stablenet", "idle_percent", self.idle_percent, 0, self.busy_percent)
        check_range("stablenet", "coin_adapter", self.coin_adapter, 0, 2**160 - 1)
        check_range("stablenet", "council", self.council, 0, 2**160 - 1)


def _transaction_types(types: Iterable[int]) -> frozenset[int]:
    wanted = frozenset(types)
    if not wanted <= _TRANSACTION_TYPES:
        raise ValueError(f"transaction_types must be among {sorted(_TRANSACTION_TYPES)}")
    return wanted


@frozen(kw_only=True)
class Features(Plain):
    """All that a fork decides. The defaults are Frontier's."""

    chain_id: int = 1  # For fixtures whose config states none.

    # The EVM
    opcodes: tuple[Opcode, ...] = opcodes.FRONTIER
    precompiles: tuple[Precompile, ...] = precompiles.FRONTIER
    gas: Gas = Gas()
    state_gas: StateGas = StateGas()
    storage_writes: StorageWrites = StorageWrites()
    self_destructs: SelfDestructs = SelfDestructs()
    max_call_depth: int = 1024
    max_stack_height: int = 1024
    max_code_size: int | None = None  # EIP-170
    max_initcode_size: int | None = None  # EIP-3860; binds wherever initcode has a price.
    unpaid_code_fails_creation: bool = False  # EIP-2
    retains_call_gas: bool = False  # EIP-150: a 64th stays with the caller.
    clears_empty_accounts: bool = False  # EIP-161
    rejects_ef_code: bool = False  # EIP-3541
    storage_blocks_creation: bool = True  # EIP-7610. It is the rule that is tried first.
    creation_keeps_storage: bool = False  # Where it does not collide: as in geth, or else wiped.
    warms_at_start: bool = False  # EIP-2929: sender, recipient, precompiles, new contracts.
    warms_coinbase: bool = False  # EIP-3651
    follows_delegations: bool = False  # EIP-7702
    logs_transfers: bool = False  # EIP-7708

    # Transactions
    transaction_types: frozenset[int] = field(default=frozenset({0}), converter=_transaction_types)
    requires_low_s: bool = False  # EIP-2
    has_replay_protection: bool = False  # EIP-155
    max_transaction_gas: int | None = None  # EIP-7825
    max_execution_gas: int | None = None  # EIP-8037: the rest of a gas limit is the reservoir.
    charges_recipient_delegation: bool = False  # EIP-2780
    delegates_fees: bool = False  # StableNet's Applepie

    # Blocks
    consensus: Consensus = Consensus.ETHASH
    block_reward: int = 5 * ETHER
    difficulty_formula: DifficultyFormula = DifficultyFormula.FRONTIER
    bomb_delay: int = 0
    receipts_have_status: bool = False  # EIP-658
    has_base_fee: bool = False  # EIP-1559
    has_withdrawals: bool = False  # EIP-4895
    blobs: Blobs | None = None
    has_beacon_root: bool = False  # EIP-4788
    stores_block_hashes: bool = False  # EIP-2935
    has_requests: bool = False  # EIP-7685, with EIP-6110, EIP-7002 and EIP-7251
    max_block_size: int | None = None  # EIP-7934
    has_builder_requests: bool = False  # EIP-8282
    has_slot_number: bool = False  # EIP-7843
    has_block_access_list: bool = False  # EIP-7928
    gas_per_listed_item: int = 2000  # Of the block's gas limit, for each account and slot listed.
    counts_refunded_gas: bool = False  # EIP-7778: a refund frees no room in the block.
    has_create2_factory: bool = False  # EIP-7997. Only `fill` acts on it, for a new genesis.

    stablenet: StableNet | None = None
    off_after_merge: frozenset[str] = frozenset()
    """The opcodes, prices and SELFDESTRUCT terms that `after_merge` lacks, by name."""

    # State tests, where the fork's own client departs from geth
    rejection_touches_coinbase: bool = False
    ignores_unsigned_blobs: bool = False  # Without `txbytes`, a blob transaction runs as type 2.


_Fields = ParamSpec("_Fields")
_Method = Callable[..., "Fork"]


def _takes_fields_of(
    record: Callable[_Fields, object],
) -> Callable[[_Method], Callable[Concatenate["Fork", _Fields], "Fork"]]:
    """Tells a type checker that a method's keywords are a record's, so it catches a slip."""
    return lambda method: method


def _takes_name_and_fields_of(
    record: Callable[_Fields, object],
) -> Callable[[_Method], Callable[Concatenate["Fork", str, _Fields], "Fork"]]:
    return lambda method: method


@frozen(kw_only=True, unsafe_hash=True, cache_hash=True)
class Fork(Features):
    """The rules in force for one block."""

    name: str

    def __attrs_post_init__(self) -> None:
        check_fields(self, f"fork {self.name}")
        if not self.name:
            raise ValueError("a fork needs a name")
        for name in ("max_call_depth", "max_stack_height"):
            check_range(f"fork {self.name}", name, getattr(self, name), 1, _MAX_DEPTH)

    @cached_property
    def after_merge(self) -> "Fork | None":
        """The rules that apply instead where the block has a random value and no difficulty."""
        off = self.off_after_merge
        if not off:
            return None
        return evolve(
            self,
            opcodes=tuple(each for each in self.opcodes if each.name not in off),
            gas=_at_defaults(self.gas, off),
            self_destructs=_at_defaults(self.self_destructs, off),
            off_after_merge=frozenset(),
        )

    @_takes_name_and_fields_of(Features)
    def derive(self, name: str, **features: object) -> Self:
        """This fork under another name, as in `derive("Ours", max_code_size=2**16)`."""
        return changed(self, name=name, **features)

    def with_opcodes(self, *added: Opcode | str) -> Self:
        """This fork with these opcodes, each replacing any at its byte. A name is a built-in."""
        new = list(map(opcodes.runnable, added))
        table = {opcode.byte: opcode for opcode in (*self.opcodes, *new)}
        in_order = tuple(table[byte] for byte in sorted(table))
        return self._always((each.name for each in new), opcodes=in_order)

    def without_opcodes(self, *names: str) -> Self:
        self._require("opcode", names, self.opcodes)
        if "STOP" in names:
            raise ValueError("STOP cannot be removed: the end of the code stands for it")
        return evolve(self, opcodes=tuple(each for each in self.opcodes if each.name not in names))

    def with_opcode_gas(self, **prices: int) -> Self:
        """This fork with other fixed prices, as in `with_opcode_gas(SLOAD=800)`."""
        self._require("opcode", prices, self.opcodes)
        repriced = (
            evolve(each, gas=prices[each.name]) if each.name in prices else each
            for each in self.opcodes
        )
        return evolve(self, opcodes=tuple(repriced))

    @_takes_fields_of(Gas)
    def with_gas(self, **prices: int) -> Self:
        """This fork with other values for fields of `Gas`."""
        return self._always(prices, gas=changed(self.gas, **prices))

    @_takes_fields_of(StateGas)
    def with_state_gas(self, **prices: int) -> Self:
        """This fork with other values for fields of `StateGas`."""
        return evolve(self, state_gas=changed(self.state_gas, **prices))

    @_takes_fields_of(StorageWrites)
    def with_storage_writes(self, **terms: int) -> Self:
        """This fork with other values for fields of `StorageWrites`."""
        return evolve(self, storage_writes=changed(self.storage_writes, **terms))

    @_takes_fields_of(SelfDestructs)
    def with_self_destructs(self, **terms: int) -> Self:
        """This fork with other values for fields of `SelfDestructs`."""
        return self._always(terms, self_destructs=changed(self.self_destructs, **terms))

    @_takes_fields_of(Blobs)
    def with_blobs(self, **limits: int | None) -> Self:
        """This fork with other values for fields of `Blobs`."""
        if self.blobs is None:
            raise ValueError(f"{self.name} has no blobs")
        return evolve(self, blobs=changed(self.blobs, **limits))

    @_takes_fields_of(StableNet)
    def with_stablenet(self, **terms: int) -> Self:
        """This fork with other values for fields of `StableNet`."""
        if self.stablenet is None:
            raise ValueError(f"{self.name} is no fork of StableNet")
        return evolve(self, stablenet=changed(self.stablenet, **terms))

    def with_precompiles(self, *added: Precompile | str) -> Self:
        """This fork with these precompiles, each replacing any at its address."""
        new = map(precompiles.runnable, added)
        table = {each.address: each for each in (*self.precompiles, *new)}
        return evolve(self, precompiles=tuple(table[address] for address in sorted(table)))

    def without_precompiles(self, *names: str) -> Self:
        names = tuple(precompiles.full_name(name, self.precompiles) for name in names)
        self._require("precompile", names, self.precompiles)
        kept = tuple(each for each in self.precompiles if each.name not in names)
        return evolve(self, precompiles=kept)

    def with_precompile(self, name: str, /, **changes: Unpack[PrecompileChanges]) -> Self:
        """This fork with one precompile changed, as in `with_precompile("sha256", base_gas=9)`."""
        name = precompiles.full_name(name, self.precompiles)
        rest = self.without_precompiles(name)
        named = (each for each in self.precompiles if each.name == name)
        return rest.with_precompiles(*(changed(each, **changes) for each in named))

    def _always(self, names: Iterable[str], **features: object) -> Self:
        """What is asked for by name holds on both sides of the merge."""
        return changed(self, off_after_merge=self.off_after_merge.difference(names), **features)

    def _require(
        self, kind: str, names: Iterable[str], among: Iterable[Opcode | Precompile]
    ) -> None:
        require_known(names, (each.name for each in among), f"{self.name} has no {kind}")


@lru_cache(maxsize=128)
def variant(fork: Fork, **features: object) -> Fork:
    """A changed fork that is the same object each time, so that its tables are found quickly."""
    return changed(fork, **features)


def _at_defaults(record: Record, names: frozenset[str]) -> Record:
    defaults = {each.name: each.default for each in fields(type(record)) if each.name in names}
    return changed(record, **defaults)
