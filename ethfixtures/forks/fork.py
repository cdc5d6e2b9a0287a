"""The record of a fork's features. Rules ask for a feature, never for a fork's name or rank."""

from enum import Enum
from typing import Self

from attrs import evolve, frozen

from ethfixtures.forks import opcodes, precompiles
from ethfixtures.forks.gas import Gas, SelfDestructs, StorageWrites
from ethfixtures.forks.opcodes import Opcode
from ethfixtures.forks.precompiles import Precompile

ETHER = 10**18
GAS_PER_BLOB = 2**17


class Consensus(Enum):
    ETHASH = "ethash"
    BEACON = "beacon"
    WBFT = "wbft"


class DifficultyFormula(Enum):
    FRONTIER = "frontier"
    HOMESTEAD = "homestead"  # EIP-2
    BYZANTIUM = "byzantium"  # EIP-100


@frozen(kw_only=True)
class Blobs:
    """EIP-4844, counted in blobs."""

    target: int
    max: int
    base_fee_update_fraction: int
    max_per_transaction: int | None = None  # EIP-7594
    reserve_price: int = 0  # EIP-7918: the execution gas that a blob costs at the least.


@frozen(kw_only=True)
class StableNet:
    """StableNet's account flags, protocol logs and native managers, and who may call those."""

    coin_adapter: int = 0x1000
    council: int = 0x1004


@frozen(kw_only=True, cache_hash=True)
class Fork:
    """The rules in force for one block. The defaults are Frontier's."""

    name: str

    # The EVM
    opcodes: tuple[Opcode, ...] = opcodes.FRONTIER
    precompiles: tuple[Precompile, ...] = precompiles.FRONTIER
    gas: Gas = Gas()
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
    storage_blocks_creation: bool = True  # EIP-7610, which holds from genesis.
    warms_at_start: bool = False  # EIP-2929: sender, recipient, precompiles, new contracts.
    warms_coinbase: bool = False  # EIP-3651
    follows_delegations: bool = False  # EIP-7702

    # Transactions
    transaction_types: frozenset[int] = frozenset({0})
    requires_low_s: bool = False  # EIP-2
    has_replay_protection: bool = False  # EIP-155
    max_transaction_gas: int | None = None  # EIP-7825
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

    stablenet: StableNet | None = None
    after_merge: "Fork | None" = None
    """The rules that apply instead where the block has a random value and no difficulty."""

    def with_opcodes(self, *added: Opcode) -> Self:
        """This fork with these opcodes, each replacing any at its byte."""
        table = {opcode.byte: opcode for opcode in (*self.opcodes, *added)}
        return evolve(self, opcodes=tuple(table[byte] for byte in sorted(table)))

    def without_opcodes(self, *names: str) -> Self:
        self._require_opcodes(*names)
        return evolve(self, opcodes=tuple(each for each in self.opcodes if each.name not in names))

    def with_opcode_gas(self, **prices: int) -> Self:
        """This fork with other fixed prices, as in `with_opcode_gas(SLOAD=800)`."""
        self._require_opcodes(*prices)
        repriced = (
            evolve(each, gas=prices[each.name]) if each.name in prices else each
            for each in self.opcodes
        )
        return evolve(self, opcodes=tuple(repriced))

    def with_gas(self, **prices: int) -> Self:
        """This fork with other values for fields of `Gas`."""
        return evolve(self, gas=evolve(self.gas, **prices))

    def with_precompiles(self, *added: Precompile) -> Self:
        """This fork with these precompiles, each replacing any at its address."""
        table = {each.address: each for each in (*self.precompiles, *added)}
        return evolve(self, precompiles=tuple(table[address] for address in sorted(table)))

    def _require_opcodes(self, *names: str) -> None:
        if missing := set(names).difference(opcode.name for opcode in self.opcodes):
            raise ValueError(f"{self.name} has no opcode {', '.join(sorted(missing))}")
