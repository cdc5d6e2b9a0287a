"""Signed transactions of every type, valid or breaking one rule that needs no state."""

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import lru_cache
from typing import Final, NamedTuple

from hypothesis import strategies as st

from ethfixtures.chain.intrinsic import LeastGas
from ethfixtures.evm.messages import MAX_NONCE
from ethfixtures.forks.fork import Fork
from ethfixtures.models.primitives import Address
from ethfixtures.models.rejections import Rejection
from ethfixtures.strategies.cast import (
    AUTHORITY,
    AUTHORITY_KEY,
    BYSTANDER,
    PAYER_KEY,
    SENDER,
    SENDER_KEY,
    Scope,
    scope_of,
)
from ethfixtures.strategies.grammar import SLOTS, grammar_of
from ethfixtures.strategies.values import few, weighted, words
from ethfixtures.strategies.worlds import MAX_BASE_FEE
from ethfixtures.wire.signing import (
    SECP256K1_ORDER,
    sign_as_fee_payer,
    sign_authorization,
    sign_transaction,
)
from ethfixtures.wire.transaction import (
    ACCESS_LIST,
    BLOB,
    DYNAMIC_FEE,
    FEE_DELEGATED,
    LEGACY,
    SET_CODE,
    Authorization,
    Transaction,
)

values = st.sampled_from([0, 1, 1000, 10**18])
_calldata = st.binary(max_size=4) | few(words().map(lambda word: word.to_bytes(32))).map(b"".join)
_fee_caps = st.sampled_from([2 * MAX_BASE_FEE, 2 * MAX_BASE_FEE + 1, 10**9])
_blob_hashes = st.lists(st.integers(0, 255), min_size=1, max_size=2).map(
    lambda tails: tuple(b"\x01" + tail.to_bytes(31) for tail in tails)
)


def least_gas(transaction: Transaction, fork: Fork) -> int:
    return LeastGas(transaction, SENDER, fork).needed


@lru_cache(maxsize=128)
def spare_gas(fork: Fork) -> st.SearchStrategy[int]:
    """Gas beyond the least: mostly ample, or else of any amount at which a program may run out."""
    scarce = st.integers(0, 100).map(lambda step: step * 2011)
    if fork.max_execution_gas is None:
        return weighted((6, st.just(1_000_000)), (1, scarce))
    # EIP-8037. Above the cap there is a reservoir, which may in turn be too small.
    reservoirs = st.sampled_from([0, 1, 40_000, 100_000, 200_000, 3_000_000])
    return weighted(
        (3, st.just(3_000_000)),
        (1, scarce),
        (1, st.integers(0, 100).map(lambda step: step * 10_007)),
        (2, reservoirs.map(fork.max_execution_gas.__add__)),
    )


class Breach(NamedTuple):
    """How to break one rule, and no other, in a valid transaction."""

    apply: Callable[[Transaction, Fork], Transaction]
    exists: Callable[[Fork], object] = lambda fork: True
    types: Collection[int] = range(FEE_DELEGATED + 1)
    but_not: Callable[[Fork], Collection[int]] = lambda fork: ()


def _with(**changes: object) -> Callable[[Transaction, Fork], Transaction]:
    return lambda tx, fork: _funded(tx.replace(**changes), fork)


def _funded(tx: Transaction, fork: Fork) -> Transaction:
    return tx.replace(gas_limit=max(tx.gas_limit, least_gas(tx, fork)))


def _below_intrinsic(tx: Transaction, fork: Fork) -> Transaction:
    least = LeastGas(tx, SENDER, fork)
    if least.floor >= least.intrinsic:
        accesses = () if tx.type == LEGACY else ((AUTHORITY, ()),)
        tx = tx.replace(to=None, data=b"", access_list=accesses)
    return tx.replace(gas_limit=LeastGas(tx, SENDER, fork).intrinsic - 1)


def _below_floor(tx: Transaction, fork: Fork) -> Transaction:
    while (least := LeastGas(tx, SENDER, fork)).floor <= least.intrinsic:
        tx = tx.replace(data=tx.data + b"\xff" * 32)
    return tx.replace(gas_limit=least.floor - 1)


def _long_initcode(tx: Transaction, fork: Fork) -> Transaction:
    return _funded(tx.replace(to=None, data=bytes((fork.max_initcode_size or 0) + 1)), fork)


def _early(kind: int) -> Breach:
    def apply(tx: Transaction, fork: Fork) -> Transaction:
        return _funded(
            tx.replace(
                type=kind,
                chain_id=1,
                to=tx.to or AUTHORITY,
                max_fee_per_blob_gas=MAX_BASE_FEE if kind == BLOB else 0,
                blob_hashes=(b"\x01" * 32,) if kind == BLOB else (),
                authorizations=(Authorization(0, AUTHORITY, 0),) if kind == SET_CODE else (),
            ),
            fork,
        )

    return Breach(apply, lambda fork: kind not in fork.transaction_types, [LEGACY])


_CREATORS: Final = (LEGACY, ACCESS_LIST, DYNAMIC_FEE)
BREACHES: Final[Mapping[Rejection, Breach]] = {
    Rejection.INTRINSIC_GAS_TOO_LOW: Breach(
        _below_intrinsic,
        types=_CREATORS,
        # Where creating counts towards the floor, only an access list lifts the cost above that.
        but_not=lambda fork: [LEGACY] if fork.gas.base_creation else [],
    ),
    Rejection.INTRINSIC_GAS_BELOW_FLOOR_GAS_COST: Breach(
        _below_floor, lambda fork: fork.gas.floor_token
    ),
    Rejection.GAS_LIMIT_EXCEEDS_MAXIMUM: Breach(
        lambda tx, fork: tx.replace(gas_limit=(fork.max_transaction_gas or 0) + 1),
        lambda fork: fork.max_transaction_gas,
    ),
    Rejection.INITCODE_SIZE_EXCEEDED: Breach(
        _long_initcode, lambda fork: fork.gas.transaction_initcode_word, _CREATORS
    ),
    Rejection.NONCE_IS_MAX: Breach(_with(nonce=MAX_NONCE)),
    Rejection.PRIORITY_GREATER_THAN_MAX_FEE_PER_GAS: Breach(
        lambda tx, fork: tx.replace(max_priority_fee_per_gas=tx.max_fee_per_gas + 1),
        types=range(DYNAMIC_FEE, FEE_DELEGATED + 1),
    ),
    Rejection.INVALID_CHAINID: Breach(_with(chain_id=2), lambda fork: fork.has_replay_protection),
    Rejection.TYPE_1_TX_PRE_FORK: _early(ACCESS_LIST),
    Rejection.TYPE_2_TX_PRE_FORK: _early(DYNAMIC_FEE),
    Rejection.TYPE_3_TX_PRE_FORK: _early(BLOB),
    Rejection.TYPE_4_TX_PRE_FORK: _early(SET_CODE),
    Rejection.TYPE_3_TX_ZERO_BLOBS: Breach(_with(blob_hashes=()), types=[BLOB]),
    Rejection.TYPE_3_TX_INVALID_BLOB_VERSIONED_HASH: Breach(
        _with(blob_hashes=(b"\x02" * 32,)), types=[BLOB]
    ),
    Rejection.TYPE_4_EMPTY_AUTHORIZATION_LIST: Breach(_with(authorizations=()), types=[SET_CODE]),
    Rejection.INVALID_SIGNATURE_VRS: Breach(_with()),
    Rejection.INVALID_FEE_PAYER: Breach(_with(), types=[FEE_DELEGATED]),
}
SIGNATURE_RULES: Final = (Rejection.INVALID_SIGNATURE_VRS, Rejection.INVALID_FEE_PAYER)


def types_for(breach: Breach, fork: Fork) -> list[int]:
    """The fork's types that can commit this breach."""
    types = fork.transaction_types.intersection(breach.types).difference(breach.but_not(fork))
    return sorted(types) if breach.exists(fork) else []


@st.composite
def transactions(
    draw: st.DrawFn,
    fork: Fork | str,
    *,
    types: Iterable[int] | None = None,
    breaking: Rejection | None = None,
    nonce: int = 0,
    avoid: Iterable[str] = (),
) -> Transaction:
    """Signed for chain 1, and valid on any of `allocations` unless `breaking` names a rule."""
    scope = scope_of(fork, avoid)
    fork = scope.fork
    breach = Breach(_with()) if breaking is None else BREACHES.get(breaking)
    kinds = types_for(breach, fork) if breach else []
    kinds = kinds if types is None else sorted(set(types).intersection(kinds))
    if breach is None or not kinds:
        wish = "be valid" if breaking is None else f"break {breaking.name} by itself"
        raise ValueError(f"no transaction of these types can {wish} under {fork.name}")
    tx = breach.apply(draw(_unsigned(scope, draw(st.sampled_from(kinds)), nonce)), fork)
    tx = sign_transaction(tx, SENDER_KEY)
    if breaking is Rejection.INVALID_SIGNATURE_VRS:
        high = [SECP256K1_ORDER - tx.s] if fork.requires_low_s else []
        tx = tx.replace(s=draw(st.sampled_from([*high, 0, SECP256K1_ORDER])))
    if tx.type == FEE_DELEGATED:
        tx = sign_as_fee_payer(tx, PAYER_KEY if fork.delegates_fees else SENDER_KEY)
    if breaking is Rejection.INVALID_FEE_PAYER:
        tx = tx.replace(fee_payer_v=1 - tx.fee_payer_v)
    return tx


def data_for(scope: Scope, to: bytes | None) -> st.SearchStrategy[bytes]:
    return grammar_of(scope).initcodes if to is None else _calldata


@st.composite
def _unsigned(draw: st.DrawFn, scope: Scope, kind: int, nonce: int) -> Transaction:
    fork, everyone = scope.fork, st.sampled_from(scope.addresses)
    recipients: list[bytes | None] = [*[scope.contracts[0]] * 12, AUTHORITY]
    recipients += [SENDER, BYSTANDER] if fork.gas.base_recipient else []  # EIP-2780
    recipients += [AUTHORITY] * 6 if kind == SET_CODE else [None, None] if kind != BLOB else []
    to = draw(st.sampled_from(recipients))
    fee_cap = draw(_fee_caps)
    accesses = few(st.tuples(everyone, few(st.sampled_from(SLOTS))))
    tx = Transaction(
        type=kind,
        chain_id=1 if fork.has_replay_protection else None,
        nonce=nonce,
        max_fee_per_gas=fee_cap,
        max_priority_fee_per_gas=(
            draw(st.sampled_from([0, 1, fee_cap])) if kind >= DYNAMIC_FEE else fee_cap
        ),
        to=None if to is None else Address(to),
        value=draw(values),
        data=draw(data_for(scope, to)),
        access_list=() if kind == LEGACY else draw(accesses),
        max_fee_per_blob_gas=MAX_BASE_FEE if kind == BLOB else 0,
        blob_hashes=draw(_blob_hashes) if kind == BLOB else (),
        authorizations=draw(few(_authorizations(scope), 1)) if kind == SET_CODE else (),
    )
    return tx.replace(gas_limit=least_gas(tx, fork) + draw(spare_gas(fork)))


@st.composite
def _authorizations(draw: st.DrawFn, scope: Scope) -> Authorization:
    """Most hold. The rest are for another chain or nonce, or have a high `s`, and are skipped."""
    unsigned = Authorization(
        draw(st.sampled_from([1, 1, 0, 0, 2])),
        draw(st.sampled_from([*scope.contracts[:1] * 6, *scope.addresses])),
        draw(st.sampled_from([0, 0, 1, 1, 2, MAX_NONCE])),
    )
    signed = sign_authorization(unsigned, AUTHORITY_KEY)
    mirrored = signed.replace(y_parity=1 - signed.y_parity, s=SECP256K1_ORDER - signed.s)
    return mirrored if draw(st.integers(0, 7)) == 7 else signed
