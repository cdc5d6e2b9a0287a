"""The keywords of a fork's methods, so that a type checker catches a misspelt one.

Each class lists the fields of one record, and a test holds the two equal. Only type checkers
import this module.
"""

from collections.abc import Callable, Iterable
from typing import TypedDict

from ethfixtures.forks.fork import Blobs, Consensus, DifficultyFormula, StableNet
from ethfixtures.forks.gas import Gas, SelfDestructs, StorageWrites
from ethfixtures.forks.opcodes import Opcode
from ethfixtures.forks.precompiles import Precompile


class Features(TypedDict, total=False):
    chain_id: int
    opcodes: tuple[Opcode, ...]
    precompiles: tuple[Precompile, ...]
    gas: Gas
    storage_writes: StorageWrites
    self_destructs: SelfDestructs
    max_call_depth: int
    max_stack_height: int
    max_code_size: int | None
    max_initcode_size: int | None
    unpaid_code_fails_creation: bool
    retains_call_gas: bool
    clears_empty_accounts: bool
    rejects_ef_code: bool
    storage_blocks_creation: bool
    warms_at_start: bool
    warms_coinbase: bool
    follows_delegations: bool
    transaction_types: Iterable[int]
    requires_low_s: bool
    has_replay_protection: bool
    max_transaction_gas: int | None
    delegates_fees: bool
    consensus: Consensus
    block_reward: int
    difficulty_formula: DifficultyFormula
    bomb_delay: int
    receipts_have_status: bool
    has_base_fee: bool
    has_withdrawals: bool
    blobs: Blobs | None
    has_beacon_root: bool
    stores_block_hashes: bool
    has_requests: bool
    max_block_size: int | None
    stablenet: StableNet | None
    off_after_merge: frozenset[str]
    rejection_touches_coinbase: bool
    ignores_unsigned_blobs: bool


class GasChanges(TypedDict, total=False):
    transaction: int
    transaction_creation: int
    transaction_initcode_word: int
    zero_byte: int
    nonzero_byte: int
    floor_token: int
    access_list_address: int
    access_list_key: int
    authorization: int
    authorization_refund: int
    refund_divisor: int
    memory_word: int
    memory_quadratic_divisor: int
    copy_word: int
    keccak_word: int
    exp: int
    exp_byte: int
    log: int
    log_topic: int
    log_byte: int
    call_value: int
    call_stipend: int
    new_account: int
    initcode_word: int
    code_deposit_byte: int
    warm_sload: int
    cold_sload: int
    cold_account: int
    cold_call: int
    warm_delegation: int
    cold_delegation: int


class StorageWriteChanges(TypedDict, total=False):
    net_metered: bool
    unchanged: int
    set: int
    reset: int
    clear_refund: int
    cold: int
    sentry: int


class SelfDestructChanges(TypedDict, total=False):
    gas: int
    new_account: int
    cold: int
    refund: int
    only_new_contracts: bool


class BlobChanges(TypedDict, total=False):
    target: int
    max: int
    base_fee_update_fraction: int
    max_per_transaction: int | None
    reserve_price: int


class PrecompileChanges(TypedDict, total=False):
    address: int
    name: str
    base_gas: int
    unit_gas: int
    run: Callable[[bytes], bytes | None] | None
    price: Callable[[bytes], int] | None
