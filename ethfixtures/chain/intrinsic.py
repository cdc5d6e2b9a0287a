"""What a transaction costs before any code runs."""

# Compiled by mypyc.

from ethfixtures.evm.words import word_count
from ethfixtures.forks.fork import Fork
from ethfixtures.wire.transaction import Transaction


def intrinsic_gas(transaction: Transaction, fork: Fork) -> int:
    prices, data = fork.gas, transaction.data
    zeros = data.count(0)
    gas = prices.transaction + zeros * prices.zero_byte + (len(data) - zeros) * prices.nonzero_byte
    if transaction.to is None:
        gas += (
            prices.transaction_creation + word_count(len(data)) * prices.transaction_initcode_word
        )
    for _, keys in transaction.access_list:
        gas += prices.access_list_address + len(keys) * prices.access_list_key
    return gas + len(transaction.authorizations) * prices.authorization


def floor_gas(transaction: Transaction, fork: Fork) -> int:
    """EIP-7623: the least gas that the transaction uses, whatever it executes."""
    prices, data = fork.gas, transaction.data
    if not prices.floor_token:
        return 0
    return prices.transaction + (4 * len(data) - 3 * data.count(0)) * prices.floor_token
