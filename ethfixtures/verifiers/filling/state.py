"""Filling state tests."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import product

from attrs import evolve

from ethfixtures.forks.fork import Consensus, Fork
from ethfixtures.forks.names import fork_named
from ethfixtures.models.primitives import Address, Hash32
from ethfixtures.models.state import Environment, Expectation, Indexes, StateTest
from ethfixtures.state.scheme import DEFAULT_SCHEME
from ethfixtures.verifiers.filling.spelling import exception_name, filled_config, filling_info
from ethfixtures.verifiers.formats.state import DEFAULT_BASE_FEE, DEFAULT_DIFFICULTY, StateChecker
from ethfixtures.verifiers.formats.state_transaction import case_transaction, described_transaction
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import MalformedCaseError
from ethfixtures.wire.signing import address_of, is_secret_key, sign_transaction
from ethfixtures.wire.transaction import LEGACY, Transaction, encode_transaction

_UNFILLED = Hash32(bytes(32))


def fill_state(test: StateTest, names: Sequence[str], options: Options) -> StateTest:
    forks = [fork_named(name, options.forks) for name in names]
    template, key = test.transaction, test.transaction.secret_key
    if key and is_secret_key(key) and template.sender is None:
        template = evolve(template, sender=Address(address_of(key)))
    test = evolve(
        test,
        env=_environment_for(test.env, forks),
        transaction=template,
        config=filled_config(test.config, forks),
        info=filling_info(test.info, options.engine, test.format),
        origin=None,
        unchecked=(),
    )
    checker = StateChecker(test, options)
    post = {
        name: tuple(_filled(checker, name, each) for each in _variants(test, name))
        for name in names
    }
    return evolve(test, post=post)


def _environment_for(env: Environment, forks: Sequence[Fork]) -> Environment:
    """With what these forks read. Without a random value, geth runs London whatever the name."""
    if env.random is None and any(fork.consensus is Consensus.BEACON for fork in forks):
        env = evolve(env, random=0)
    if env.difficulty is None and any(fork.consensus is not Consensus.BEACON for fork in forks):
        env = evolve(env, difficulty=DEFAULT_DIFFICULTY)
    if env.base_fee is None and any(fork.has_base_fee for fork in forks):
        env = evolve(env, base_fee=DEFAULT_BASE_FEE)
    if env.excess_blob_gas is None and any(fork.blobs for fork in forks):
        env = evolve(env, excess_blob_gas=0)
    if env.slot_number is None and any(fork.has_slot_number for fork in forks):
        env = evolve(env, slot_number=0)
    return env


def _variants(test: StateTest, name: str) -> Sequence[Expectation]:
    """The cases of this fork, or else those of the other forks, or else every combination."""
    others = {each.indexes: each for entries in test.post.values() for each in entries}
    if stated := test.post.get(name) or list(others.values()):
        return stated
    lists = test.transaction.data, test.transaction.gas_limit, test.transaction.value
    if not all(lists):
        raise MalformedCaseError("the transaction needs at least one data, gasLimit and value")
    return [
        Expectation(state_root=_UNFILLED, logs_hash=_UNFILLED, indexes=Indexes(*indexes))
        for indexes in product(*(range(len(each)) for each in lists))
    ]


def _filled(checker: StateChecker, name: str, variant: Expectation) -> Expectation:
    fork = checker.fork(name)
    variant = evolve(variant, transaction_bytes=_transaction_bytes(checker, fork, variant))
    subject = checker.transaction(variant, fork)
    if subject.mismatches:
        raise MalformedCaseError(f"the transaction contradicts itself: {subject.mismatches[0]}")
    _, execution = checker.execute(variant, subject, fork, DEFAULT_SCHEME)
    exception = exception_name(execution.reasons, execution.error)
    return Expectation(
        state_root=Hash32(execution.world.root),
        logs_hash=Hash32(execution.logs_hash),
        transaction_bytes=variant.transaction_bytes,
        indexes=variant.indexes,
        state=dict(sorted(execution.world.accounts().items())),
        exception=exception if execution.rejected else None,
    )


def _transaction_bytes(checker: StateChecker, fork: Fork, variant: Expectation) -> bytes | None:
    """Signed anew, unless the stated bytes still hold and are special, as a bad signature is."""
    template, stated = checker.test.transaction, variant.transaction_bytes
    key = template.secret_key
    if not key or not is_secret_key(key):
        return stated
    unsigned = described_transaction(template, variant.indexes, fork.chain_id)
    unbound = unsigned.replace(chain_id=None) if unsigned.type == LEGACY else unsigned
    if stated and not case_transaction(template, variant.indexes, stated, fork.chain_id).mismatches:
        is_ordinary = stated == _signed(unsigned, key)
        if fork.has_replay_protection or not is_ordinary:
            return stated
    return _signed(unsigned if fork.has_replay_protection else unbound, key)


@lru_cache(maxsize=256)  # The forks of a test share its transactions.
def _signed(transaction: Transaction, key: bytes) -> bytes:
    return encode_transaction(sign_transaction(transaction, key))
