"""`fill`, and the other formats that a state test can be written in."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from attrs import evolve

from ethfixtures.engines.builtin import BUILT_IN
from ethfixtures.engines.errors import UnsupportedCaseError
from ethfixtures.engines.protocol import Engine
from ethfixtures.evm.limits import LimitExceededError
from ethfixtures.forks.fork import Fork
from ethfixtures.forks.names import GivenForks, Own, UnknownForkError, own_forks
from ethfixtures.models.arguments import require
from ethfixtures.models.base import BaseFixture, Malformed, Unsupported
from ethfixtures.models.blockchain import BlockchainTest
from ethfixtures.models.state import StateTest
from ethfixtures.models.transaction import TransactionTest
from ethfixtures.verifiers.filling.blockchain import draft_chain, fill_blockchain, with_slot_number
from ethfixtures.verifiers.filling.state import fill_state
from ethfixtures.verifiers.filling.transaction import fill_transaction
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import MalformedCaseError
from ethfixtures.wire.block import Block
from ethfixtures.wire.decoding import DecodeError
from ethfixtures.wire.header import Header
from ethfixtures.wire.transaction_decoding import decode_transaction

Test = TypeVar("Test", bound=BaseFixture)


class FillError(ValueError):
    """The test cannot be filled, for this fork or by this engine."""


def fill(
    test: Test, *forks: str | Fork, engine: Engine | str = BUILT_IN, own: GivenForks = ()
) -> Test:
    """The state, blockchain or transaction test, expecting what `engine` computes.

    It is filled for `forks`, or else for those that it has. A blockchain test holds one fork.
    Names can also be those of your `own` forks.
    """
    require("test", test, BaseFixture, "one test from `load`")
    options = Options(engine=engine, forks=_known(forks, own))
    names = [fork if isinstance(fork, str) else fork.name for fork in forks] or forks_of(test)
    try:
        filled = _fill(test, names, options)
    except (MalformedCaseError, UnsupportedCaseError, UnknownForkError, LimitExceededError) as why:
        raise FillError(str(why)) from why
    assert isinstance(filled, type(test))
    return filled


def _known(forks: Iterable[str | Fork], own: GivenForks) -> Own:
    for each in forks:
        require("each fork", each, str | Fork, "a name or a Fork")
    return (*own_forks(own), *(each for each in forks if isinstance(each, Fork)))


def forks_of(test: BaseFixture) -> list[str]:
    """The forks that a test is for."""
    if isinstance(test, StateTest):
        return list(test.post)
    if isinstance(test, TransactionTest):
        return list({**test.results, **test.legacy_results})
    if isinstance(test, BlockchainTest) and test.network:
        return [test.network]
    return []


def _fill(test: BaseFixture, names: list[str], options: Options) -> BaseFixture:
    if isinstance(test, Malformed | Unsupported):
        raise FillError(test.reason)
    if not isinstance(test, StateTest | TransactionTest | BlockchainTest):
        raise FillError(f"{test.format} tests cannot be filled")
    if not options.engine.runs(test.format):
        raise FillError(f"{options.engine.name} does not run {test.format} tests")
    if not names:
        raise FillError("the test has no fork yet, so name one")
    if isinstance(test, StateTest):
        return fill_state(test, names, options)
    if isinstance(test, TransactionTest):
        return fill_transaction(test, names, options)
    if len(names) > 1:
        raise FillError("a blockchain test holds one fork, so fill it once for each")
    return fill_blockchain(test, names[0], options)


def fill_as_transactions(
    test: StateTest, *forks: str | Fork, engine: Engine | str = BUILT_IN, own: GivenForks = ()
) -> Iterator[TransactionTest]:
    """A transaction test for each case of a state test."""
    known = _known(forks, own)
    for name, fork, state, raw in _signed_cases(test, forks, known):
        draft = TransactionTest(name, transaction_bytes=raw, config=state.config, info=test.info)
        yield fill(draft, fork, engine=engine, own=known)


def fill_as_chains(
    test: StateTest, *forks: str | Fork, engine: Engine | str = BUILT_IN, own: GivenForks = ()
) -> Iterator[BlockchainTest]:
    """A chain of one block for each case of a state test. The block is number 1."""
    known = _known(forks, own)
    for name, fork, state, raw in _signed_cases(test, forks, known):
        env = state.env
        try:
            transaction = decode_transaction(raw)
        except DecodeError as error:
            raise FillError(f"no block can hold the transaction: {error}") from None
        genesis = Header(
            gas_limit=env.gas_limit,
            # A genesis uses no gas, so its child pays an eighth less.
            base_fee_per_gas=max((env.base_fee or 0) * 8 - 1, 0) // 7,
        )
        header = Header(
            parent_hash=genesis.hash,
            coinbase=env.coinbase,
            gas_limit=env.gas_limit,
            timestamp=max(env.timestamp, 1),
            mix_hash=(env.random or 0).to_bytes(32),
        )
        header = with_slot_number(header, env.slot_number or 0)
        block = Block(header=header, transactions=(transaction,))
        draft = draft_chain(name, genesis, test.pre, [block], state.config)
        yield fill(evolve(draft, info=test.info), fork, engine=engine, own=known)


def _signed_cases(
    test: StateTest, forks: Iterable[str | Fork], known: Own
) -> Iterator[tuple[str, str, StateTest, bytes]]:
    require("test", test, StateTest, "a StateTest")
    state = fill(test, *(each if isinstance(each, str) else each.name for each in forks), own=known)
    for case in state.subtests():
        raw = state.post[case.fork][case.index].transaction_bytes
        if raw is None:
            raise FillError("the transaction cannot be signed: it has no secretKey or txbytes")
        yield f"{test.name}_{case.fork}_{case.index}", case.fork, state, raw
