"""What a transaction can learn about its block."""

# Compiled by mypyc.

from collections.abc import Callable
from typing import Final, final

from ethfixtures.evm.words import to_word
from ethfixtures.forks.fork import Fork
from ethfixtures.models.primitives import Address


@final
class BlockEnvironment:
    def __init__(
        self,
        *,
        chain_id: int,
        coinbase: Address,
        number: int,
        timestamp: int,
        gas_limit: int,
        difficulty: int,
        block_hash: Callable[[int], bytes],
        random: int | None = None,
        base_fee: int = 0,
        excess_blob_gas: int = 0,
        slot_number: int = 0,
        required_tip: int | None = None,
    ) -> None:
        self.chain_id: Final = chain_id
        self.coinbase: Final = coinbase
        self.coinbase_word: Final = to_word(coinbase)
        self.number: Final = number
        self.timestamp: Final = timestamp
        self.gas_limit: Final = gas_limit
        self.difficulty: Final = difficulty
        self.block_hash: Final = block_hash  # Asked only about the 256 blocks before this one.
        self.random: Final = random  # EIP-4399: replaces the difficulty where there is one.
        self.base_fee: Final = base_fee
        self.excess_blob_gas: Final = excess_blob_gas
        self.slot_number: Final = slot_number  # EIP-7843
        self.required_tip: Final = required_tip  # StableNet: the tip that the header sets.

    def blob_fee(self, fork: Fork) -> int:
        """The price of one unit of blob gas."""
        if fork.blobs is None:
            return 0
        return blob_base_fee(self.excess_blob_gas, fork.blobs.base_fee_update_fraction)


def blob_base_fee(excess_blob_gas: int, update_fraction: int) -> int:
    """EIP-4844's approximation of an exponential. It stops at 2**256, which nobody can pay."""
    total = 0
    term = update_fraction
    index = 1
    ceiling = update_fraction << 256
    while term and total < ceiling:
        total += term
        term = term * excess_blob_gas // (update_fraction * index)
        index += 1
    return min(total, ceiling) // update_fraction
