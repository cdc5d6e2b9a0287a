"""The prices that a block inherits from its parent."""

# Compiled by mypyc.

from typing import Final

from ethfixtures.evm.environment import blob_base_fee
from ethfixtures.forks.fork import GAS_PER_BLOB, Blobs
from ethfixtures.wire.header import Header

ELASTICITY: Final = 2
INITIAL_BASE_FEE: Final = 10**9
_CHANGE_DENOMINATOR: Final = 8


def next_base_fee(parent: Header) -> int:
    """EIP-1559."""
    base_fee = parent.base_fee_per_gas
    if base_fee is None:
        return INITIAL_BASE_FEE
    target = parent.gas_limit // ELASTICITY
    if parent.gas_used == target or target == 0:
        return base_fee
    change = base_fee * abs(parent.gas_used - target) // target // _CHANGE_DENOMINATOR
    return base_fee + max(change, 1) if parent.gas_used > target else base_fee - change


def next_excess_blob_gas(parent: Header, blobs: Blobs) -> int:
    """EIP-4844, with the reserve price of EIP-7918. `blobs` are the child's parameters."""
    excess = parent.excess_blob_gas or 0
    used = parent.blob_gas_used or 0
    target = blobs.target * GAS_PER_BLOB
    if excess + used < target:
        return 0
    reserve = blobs.reserve_price * (parent.base_fee_per_gas or 0)
    if reserve and reserve > GAS_PER_BLOB * blob_base_fee(excess, blobs.base_fee_update_fraction):
        return excess + used * (blobs.max - blobs.target) // max(blobs.max, 1)
    return excess + used - target
