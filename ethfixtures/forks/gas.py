"""The prices that depend on operands or on state. The defaults are Frontier's."""

from attrs import frozen

from ethfixtures.forks.checks import check_fields, check_range
from ethfixtures.models.value import Plain

MAX_PRICE = 2**32  # Keeps the sums over a run of opcodes within a machine word.


@frozen(kw_only=True)
class Gas(Plain):
    """What transactions and opcodes pay beyond an opcode's fixed gas."""

    transaction: int = 21_000
    base_recipient: int = 0  # EIP-2780: for a recipient other than the sender.
    base_value: int = 0  # For paying such a recipient.
    base_creation: int = 0  # Like these two and `transaction`, it counts towards the floor.
    transaction_creation: int = 0  # EIP-2
    transaction_initcode_word: int = 0  # EIP-3860
    zero_byte: int = 4
    nonzero_byte: int = 68  # EIP-2028
    floor_token: int = 0  # EIP-7623
    floor_zero_byte_tokens: int = 1  # EIP-7976. Any other byte is 4 tokens.
    access_list_address: int = 2400  # EIP-2930
    access_list_key: int = 1900
    access_list_byte: int = 0  # EIP-7981
    authorization: int = 25_000  # EIP-7702
    authorization_refund: int = 12_500
    authority_write: int = 0  # EIP-2780
    refund_divisor: int = 2  # EIP-3529

    memory_word: int = 3
    memory_quadratic_divisor: int = 512
    copy_word: int = 3
    keccak_word: int = 6
    exp: int = 10
    exp_byte: int = 10  # EIP-160
    log: int = 375
    log_topic: int = 375
    log_byte: int = 8

    call_value: int = 9000
    call_stipend: int = 2300
    new_account: int = 25_000
    initcode_word: int = 0  # EIP-3860, for CREATE and CREATE2
    code_deposit_byte: int = 200
    code_deposit_word: int = 0  # EIP-8037

    # EIP-2929 and EIP-7702. Where a cold price is zero, that access warms nothing.
    warm_sload: int = 0
    cold_sload: int = 0
    cold_account: int = 0
    cold_call: int = 0
    warm_delegation: int = 0
    cold_delegation: int = 0

    def __attrs_post_init__(self) -> None:
        check_fields(self, "gas")
        for name in ("refund_divisor", "memory_quadratic_divisor"):
            check_range("gas", name, getattr(self, name), 1, MAX_PRICE)


@frozen(kw_only=True)
class StateGas(Plain):
    """EIP-8037: the second kind of gas, which pays for lasting growth of the state."""

    new_account: int = 0
    new_slot: int = 0
    new_delegation: int = 0
    code_byte: int = 0
    system_call_reservoir: int = 0

    def __attrs_post_init__(self) -> None:
        check_fields(self, "state_gas")


@frozen(kw_only=True)
class StorageWrites(Plain):
    """How SSTORE is priced."""

    net_metered: bool = False  # EIP-1283
    unchanged: int = 0  # Under net metering: a write that changes nothing, or a slot's second.
    set: int = 20_000
    reset: int = 5000
    clear_refund: int = 15_000
    cold: int = 0  # EIP-2929
    sentry: int = 0  # EIP-2200: SSTORE fails with no more gas than this left.

    def __attrs_post_init__(self) -> None:
        check_fields(self, "storage_writes")


@frozen(kw_only=True)
class SelfDestructs(Plain):
    """How SELFDESTRUCT is priced, and what it deletes."""

    gas: int = 0  # EIP-150; from EIP-2929 it is the opcode's fixed gas instead.
    new_account: int = 0  # EIP-150
    cold: int = 0  # EIP-2929
    refund: int = 24_000  # EIP-3529
    only_new_contracts: bool = False  # EIP-6780
    burns: bool = True  # EIP-8246: whether a deleted contract loses what it still holds.

    def __attrs_post_init__(self) -> None:
        check_fields(self, "self_destructs")
