"""What a transaction costs whatever it executes."""

# Compiled by mypyc.

from typing import Final, final

from ethfixtures.evm.words import word_count
from ethfixtures.forks.fork import Fork
from ethfixtures.wire.transaction import Transaction


@final
class LeastGas:
    """`intrinsic` is paid before any code runs. No transaction uses less than `floor` (EIP-7623).

    The sender matters from EIP-2780 on, where a transaction to oneself costs less.
    """

    def __init__(self, transaction: Transaction, sender: bytes | None, fork: Fork) -> None:
        prices, data, to = fork.gas, transaction.data, transaction.to
        zeros = data.count(0)
        others = len(data) - zeros
        base = prices.transaction  # What counts towards both figures.
        gas = zeros * prices.zero_byte + others * prices.nonzero_byte
        if to is None:
            base += prices.base_creation
            gas += prices.transaction_creation
            gas += word_count(len(data)) * prices.transaction_initcode_word
        elif to != sender:
            base += prices.base_recipient + (prices.base_value if transaction.value else 0)
        for _, keys in transaction.access_list:
            base += (20 + 32 * len(keys)) * prices.access_list_byte
            gas += prices.access_list_address + len(keys) * prices.access_list_key
        gas += len(transaction.authorizations) * prices.authorization
        token: int = prices.floor_token
        tokens = 4 * others + zeros * prices.floor_zero_byte_tokens
        self.intrinsic: Final[int] = base + gas
        self.floor: Final[int] = base + tokens * token if token else 0

    @property
    def needed(self) -> int:
        """The lowest gas limit that is valid."""
        return max(self.intrinsic, self.floor)
