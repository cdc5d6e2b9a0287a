"""Moving a state test's case into a WBFT block, whose base fee and tip no test chooses freely."""

from typing import NamedTuple

from attrs import evolve

from ethfixtures.chain.consensus.wbft.contracts import ADDRESSES
from ethfixtures.chain.consensus.wbft.fees import fee_terms
from ethfixtures.forks.fork import Fork
from ethfixtures.models.account import Account, Allocation
from ethfixtures.models.config import Config
from ethfixtures.models.primitives import Address
from ethfixtures.models.state import StateTest
from ethfixtures.verifiers.filling.stablenet import displaced_registry, free_addresses, wbft_config
from ethfixtures.verifiers.filling.state import payer_key, signed_encoding
from ethfixtures.wire import signing
from ethfixtures.wire.header import Header
from ethfixtures.wire.transaction import DYNAMIC_FEE, Transaction, encode_transaction
from ethfixtures.wire.transaction_decoding import decode_transaction

LATEST_TIMESTAMP = 1_700_000_000
"""A node refuses a block from the future."""
_GAS_LIMITS = 5000, 2**63 - 1


class Setting(NamedTuple):
    genesis: Header
    pre: Allocation
    config: Config | None
    transaction: Transaction


def wbft_setting(test: StateTest, tx: Transaction, fork: Fork, is_native: bool) -> Setting:
    """The price rises with the base fee, and whoever pays it is given the difference.

    What cannot be signed again keeps its base fee, in a genesis that `init` alone does not make.
    Only in a test that `is_native` to StableNet is an account meant as a system contract.
    """
    old_fee, terms = test.env.base_fee or 0, fee_terms(fork)
    gas_limit = min(max(test.env.gas_limit, _GAS_LIMITS[0]), _GAS_LIMITS[1])
    tip = max(min(tx.max_priority_fee_per_gas, tx.max_fee_per_gas - old_fee), 0)
    config = test.config or Config()
    if "anzeon" not in config.chain:
        moved = displaced_registry(test.pre) if is_native else free_addresses(test.pre, ADDRESSES)
        config = evolve(
            config, chain={**config.chain, **wbft_config(tip=tip, addresses=moved).chain}
        )
    genesis = Header(gas_limit=gas_limit, difficulty=1, base_fee_per_gas=terms.min_base_fee)
    rise = terms.min_base_fee - old_fee
    cap = min(max(tx.max_fee_per_gas + rise, 0), max(2**256 - 1, tx.max_fee_per_gas))
    declared = tx.max_priority_fee_per_gas if tx.type >= DYNAMIC_FEE else cap
    repriced = _signed_again(
        test, tx, tx.replace(max_fee_per_gas=cap, max_priority_fee_per_gas=declared)
    )
    if repriced is None:
        steady = gas_limit * terms.busy_percent % 2**64 // 100  # Neither busy nor idle.
        genesis = genesis.replace(base_fee_per_gas=old_fee, gas_used=steady)
        return Setting(genesis, test.pre, config, tx)
    payer = Address(tx.fee_payer or signing.recover_sender(tx) or b"")
    account = test.pre.get(payer, Account())
    balance = account.balance + tx.gas_limit * (cap - tx.max_fee_per_gas)
    funded = evolve(account, balance=min(max(balance, 0), 2**256 - 1))
    return Setting(genesis, {**test.pre, payer: funded}, config, repriced)


def _signed_again(test: StateTest, old: Transaction, new: Transaction) -> Transaction | None:
    """None unless the test's keys give the old signatures, which may be flawed on purpose."""
    key, payer = test.transaction.secret_key, payer_key(test)
    if not key or not signing.is_secret_key(key):
        return None
    if signed_encoding(old, key, payer) != encode_transaction(old) or (old.fee_payer and not payer):
        return None
    return decode_transaction(signed_encoding(new, key, payer))
