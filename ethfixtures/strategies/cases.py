"""Whole state tests and transaction tests."""

from collections.abc import Callable, Iterable, Mapping
from typing import Final, NamedTuple

from attrs import evolve
from hypothesis import strategies as st

from ethfixtures.engines.builtin import BUILT_IN
from ethfixtures.engines.protocol import Engine
from ethfixtures.evm.managers import BLACKLISTED
from ethfixtures.forks.fork import Fork
from ethfixtures.models.account import Account
from ethfixtures.models.rejections import Rejection
from ethfixtures.models.state import StateTest, TransactionTemplate
from ethfixtures.models.transaction import TransactionTest
from ethfixtures.strategies import signed
from ethfixtures.strategies.cast import SENDER, SENDER_KEY, scope_of
from ethfixtures.strategies.values import resolved
from ethfixtures.strategies.wire import damaged
from ethfixtures.strategies.worlds import allocations, environments
from ethfixtures.verifiers.filling.api import fill
from ethfixtures.verifiers.filling.spelling import spelled_transaction
from ethfixtures.wire.transaction import BLOB, FEE_DELEGATED, Transaction, encode_transaction

NAME: Final = "generated"


class _Obstacle(NamedTuple):
    """How to change a test so that its valid transaction breaks one rule."""

    apply: Callable[[StateTest, Transaction], StateTest]
    exists: Callable[[Fork], object] = lambda fork: True
    types: Iterable[int] = range(FEE_DELEGATED)


def _sender_as(
    change: Callable[[Account, Transaction], Account],
) -> Callable[[StateTest, Transaction], StateTest]:
    return lambda test, tx: evolve(test, pre={**test.pre, SENDER: change(test.pre[SENDER], tx)})


_OBSTACLES: Final[Mapping[Rejection, _Obstacle]] = {
    Rejection.NONCE_MISMATCH_TOO_LOW: _Obstacle(_sender_as(lambda old, tx: evolve(old, nonce=1))),
    Rejection.NONCE_MISMATCH_TOO_HIGH: _Obstacle(
        lambda test, tx: evolve(test, transaction=evolve(test.transaction, nonce=1))
    ),
    Rejection.SENDER_NOT_EOA: _Obstacle(_sender_as(lambda old, tx: evolve(old, code=b"\0"))),
    Rejection.INSUFFICIENT_ACCOUNT_FUNDS: _Obstacle(
        _sender_as(
            lambda old, tx: evolve(old, balance=tx.gas_limit * tx.max_fee_per_gas + tx.value - 1)
        )
    ),
    Rejection.GAS_ALLOWANCE_EXCEEDED: _Obstacle(
        lambda test, tx: evolve(test, env=evolve(test.env, gas_limit=tx.gas_limit - 1))
    ),
    Rejection.INSUFFICIENT_MAX_FEE_PER_GAS: _Obstacle(
        lambda test, tx: evolve(test, env=evolve(test.env, base_fee=tx.max_fee_per_gas + 1)),
        lambda fork: fork.has_base_fee,
    ),
    Rejection.INSUFFICIENT_MAX_FEE_PER_BLOB_GAS: _Obstacle(
        lambda test, tx: evolve(test, transaction=evolve(test.transaction, max_fee_per_blob_gas=0)),
        lambda fork: fork.blobs,
        [BLOB],
    ),
    Rejection.BLACKLISTED_ACCOUNT: _Obstacle(
        _sender_as(lambda old, tx: evolve(old, extra=BLACKLISTED)), lambda fork: fork.stablenet
    ),
}


def transaction_rules(fork: Fork | str) -> list[Rejection]:
    """What `transactions` can break under this fork."""
    return [rule for rule, how in signed.BREACHES.items() if signed.types_for(how, resolved(fork))]


def state_rules(fork: Fork | str) -> list[Rejection]:
    """What `state_tests` can break under this fork."""
    stateless = [rule for rule in transaction_rules(fork) if rule not in signed.SIGNATURE_RULES]
    return stateless + [rule for rule, how in _OBSTACLES.items() if how.exists(resolved(fork))]


@st.composite
def state_tests(
    draw: st.DrawFn,
    fork: Fork | str,
    *,
    breaking: Rejection | None = None,
    variants: int = 1,
    avoid: Iterable[str] = (),
    engine: Engine | str | None = BUILT_IN,
) -> StateTest:
    """State tests, filled by `engine` unless that is None.

    A valid transaction has up to `variants` data, gas limits and values, in every combination.
    """
    scope = scope_of(fork, avoid)
    fork = scope.fork
    if breaking is not None and breaking not in state_rules(fork):
        raise ValueError(f"no state test can break {breaking.name} by itself under {fork.name}")
    env = draw(environments(fork))
    if fork.stablenet and env.random is None:  # go-stablenet would crash.
        scope = scope_of(fork, scope.avoid | {"DIFFICULTY"})
    pre = draw(allocations(fork, avoid=scope.avoid))
    obstacle = None if breaking is None else _OBSTACLES.get(breaking)
    tx = draw(
        signed.transactions(
            fork,
            types=obstacle.types if obstacle else range(FEE_DELEGATED),  # The format has no payer.
            breaking=None if obstacle else breaking,
            avoid=scope.avoid,
        )
    )
    data, gas, values = [tx.data], [tx.gas_limit], [tx.value]
    for _ in range(0 if breaking else variants - 1):
        data.append(draw(signed.data_for(scope, tx.to)))
        values.append(draw(signed.values))
    has_reservoir = fork.max_execution_gas is not None
    other_gas = signed.spare_gas(fork) if has_reservoir else st.integers(0, 200_000)
    for _ in range(0 if breaking else variants - 1):
        gas.append(signed.least_gas(tx, fork) + draw(other_gas))
    # Every gas limit must pay for the dearest data and value.
    dearest = (tx.replace(data=each, value=max(values)) for each in data)
    extra = max(signed.least_gas(each, fork) for each in dearest) - signed.least_gas(tx, fork)
    template = _template(tx, data, [limit + extra for limit in gas], values)
    env = evolve(env, gas_limit=max(env.gas_limit, *template.gas_limit))
    pre = {**pre, SENDER: evolve(pre[SENDER], nonce=tx.nonce)}
    test = StateTest(NAME, env=env, pre=pre, transaction=template, post={fork.name: ()})
    test = obstacle.apply(test, tx) if obstacle else test
    return test if engine is None else fill(test, fork, engine=engine)


def _template(
    tx: Transaction, data: list[bytes], gas: list[int], values: list[int]
) -> TransactionTemplate:
    fields, distinct = spelled_transaction(tx, 1), tuple(dict.fromkeys(data))
    return TransactionTemplate(
        chain_id=None if tx.chain_id in (None, 1) else tx.chain_id,
        nonce=tx.nonce,
        gas_price=fields.gas_price,
        max_priority_fee_per_gas=fields.max_priority_fee_per_gas,
        max_fee_per_gas=fields.max_fee_per_gas,
        gas_limit=tuple(dict.fromkeys(gas)),
        to=fields.to,
        value=tuple(dict.fromkeys(values)),
        data=distinct,
        access_lists=None if fields.access_list is None else (fields.access_list,) * len(distinct),
        authorizations=fields.authorizations,
        max_fee_per_blob_gas=fields.max_fee_per_blob_gas,
        blob_hashes=fields.blob_hashes,
        sender=SENDER,
        secret_key=SENDER_KEY,
    )


@st.composite
def transaction_tests(
    draw: st.DrawFn,
    fork: Fork | str,
    *,
    avoid: Iterable[str] = (),
    engine: Engine | str | None = BUILT_IN,
) -> TransactionTest:
    """Tests of transactions that are valid, break one rule or have damaged bytes."""
    scope = scope_of(fork, avoid)
    fork = scope.fork
    rules = [rule for rule in transaction_rules(fork) if rule.name not in scope.avoid]
    rule = draw(st.none() | st.sampled_from([None, *rules]))
    encodings = signed.transactions(fork, breaking=rule, avoid=scope.avoid).map(encode_transaction)
    raw = draw(encodings if rule else encodings | damaged(encodings))
    test = TransactionTest(NAME, transaction_bytes=raw, results={fork.name: ()})
    return test if engine is None else fill(test, fork, engine=engine)
