"""`fill`, and the other formats that a test can be written in."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, TypeVar

from ethfixtures.engines.builtin import BUILT_IN
from ethfixtures.engines.protocol import Engine
from ethfixtures.forks.fork import Fork
from ethfixtures.forks.names import GivenForks, own_forks
from ethfixtures.forks.ranges import forks_listed
from ethfixtures.models.arguments import require
from ethfixtures.models.base import BaseFixture, Malformed, Unsupported
from ethfixtures.models.blockchain import BlockchainTest
from ethfixtures.models.engine import EngineTest
from ethfixtures.models.state import StateTest
from ethfixtures.models.transaction import TransactionTest
from ethfixtures.verifiers.filling.blockchain import chains_of_cases, refill_chain
from ethfixtures.verifiers.filling.changes import forks_of
from ethfixtures.verifiers.filling.errors import FillError as FillError
from ethfixtures.verifiers.filling.errors import refusing
from ethfixtures.verifiers.filling.filled import Fillable, Filled
from ethfixtures.verifiers.filling.handwriting import stated_intents
from ethfixtures.verifiers.filling.intent import Intents, names_in
from ethfixtures.verifiers.filling.payloads import has_engine_api
from ethfixtures.verifiers.filling.spelling import PAYER_KEY
from ethfixtures.verifiers.filling.state import (
    executed_test,
    for_real_blocks,
    is_for_stablenet,
    signed_test,
)
from ethfixtures.verifiers.filling.transaction import fill_transaction, transactions_of_cases
from ethfixtures.verifiers.options import Options

if TYPE_CHECKING:
    from ethfixtures.models.anzeon import Contracts

Test = TypeVar("Test", bound=BaseFixture)


def fill(
    test: Test,
    *forks: str | Fork,
    engine: Engine | str = BUILT_IN,
    own: GivenForks = (),
    contracts: "Contracts | None" = None,
) -> Test:
    """The state, blockchain, engine or transaction test, expecting what `engine` computes.

    It is filled for `forks`, which are names or ranges, or else for those that it has. A chain
    holds one fork. Names can also be those of your `own` forks. A WBFT chain gets these system
    `contracts`, or else stand-ins.
    """
    require("test", test, BaseFixture, "one test from `load`")
    if isinstance(test, BlockchainTest | EngineTest) and len(fork_names(forks)) > 1:
        raise FillError("a chain holds one fork, so fill it once for each")
    (filled,) = _as(type(test), test, forks, engine, own, contracts)
    return filled


def fill_as_transactions(
    test: StateTest, *forks: str | Fork, engine: Engine | str = BUILT_IN, own: GivenForks = ()
) -> Iterator[TransactionTest]:
    """A transaction test for each case of a state test."""
    require("test", test, StateTest, "a StateTest")
    return _as(TransactionTest, test, forks, engine, own)


def fill_as_chains(
    test: StateTest | BlockchainTest | EngineTest,
    *forks: str | Fork,
    engine: Engine | str = BUILT_IN,
    own: GivenForks = (),
    contracts: "Contracts | None" = None,
) -> Iterator[BlockchainTest]:
    """A blockchain test for each fork. Each case of a state test gives one, of one block."""
    return _as(BlockchainTest, test, forks, engine, own, contracts)


def fill_as_payloads(
    test: StateTest | BlockchainTest | EngineTest,
    *forks: str | Fork,
    engine: Engine | str = BUILT_IN,
    own: GivenForks = (),
) -> Iterator[EngineTest]:
    """As `fill_as_chains`, but engine tests. Forks from before the Merge are left out."""
    return _as(EngineTest, test, forks, engine, own)


def _as(
    kind: type[Test],
    test: BaseFixture,
    forks: Sequence[str | Fork],
    engine: Engine | str,
    own: GivenForks,
    contracts: "Contracts | None" = None,
) -> Iterator[Test]:
    options = options_for(forks, engine, own, contracts)
    source = fillable(test)
    filled = refill(source, fork_names(forks), kind.format, options)
    if not filled:
        raise FillError("none of the forks has an Engine API")
    return (each.test for each in filled if isinstance(each.test, kind))


def options_for(
    forks: Iterable[str | Fork],
    engine: Engine | str,
    own: GivenForks,
    contracts: "Contracts | None" = None,
) -> Options:
    given = (each for each in forks if isinstance(each, Fork))
    return Options(
        engine=engine, forks=(*own_forks(own), *given), eip7610=False, contracts=contracts
    )


def fork_names(forks: Iterable[str | Fork]) -> list[str]:
    """With the forks of each range in its place."""
    names: list[str] = []
    for each in forks:
        require("each fork", each, str | Fork, "a name or a Fork")
        names += [each.name] if isinstance(each, Fork) else names_in(each)
    try:
        return forks_listed(names)
    except ValueError as error:
        raise FillError(str(error)) from None


def fillable(test: BaseFixture) -> Fillable:
    """A key that we do not know may hold a wish that filling would drop, so it is refused."""
    require("test", test, BaseFixture, "one test from `load`")
    if isinstance(test, Malformed | Unsupported):
        raise FillError(test.reason)
    if not isinstance(test, Fillable):
        raise FillError(f"{test.format} tests cannot be filled")
    if test.unchecked:
        names_payer = any("feepayer" in each.lower() for each in test.unchecked)
        hint = f"; a fee payer's key goes in _info.{PAYER_KEY}" * names_payer
        raise FillError(f"unknown key {', '.join(test.unchecked[:5])}{hint}")
    return test


def refill(
    test: Fillable, names: Sequence[str], format_name: str, options: Options
) -> list[Filled]:
    """What a test becomes in a format, for these forks or else its own."""
    with refusing():
        wanted = names or forks_of(test)
        if isinstance(test, StateTest):
            return fill_cases(test, stated_intents(test), wanted, format_name, options)
        is_chain = format_name in (BlockchainTest.format, EngineTest.format)
        if is_chain == isinstance(test, TransactionTest) or format_name == StateTest.format:
            raise FillError(f"{test.format} tests cannot be written as {format_name} tests")
        networks = forks_with(format_name, wanted, options)
        if isinstance(test, TransactionTest):
            return [fill_transaction(test, networks, options)]
        return [
            refill_chain(test, chain_name(test.name, each, wanted), each, format_name, options)
            for each in networks
        ]


def fill_cases(
    test: StateTest, intents: Intents, names: Sequence[str], format_name: str, options: Options
) -> list[Filled]:
    names = forks_with(format_name, names, options)
    if format_name == StateTest.format:
        test, names = for_real_blocks(test, names, options)
    signed = signed_test(test, names, intents, options)
    if format_name == StateTest.format:
        return [executed_test(signed, intents, options)]
    if format_name == TransactionTest.format:
        return list(transactions_of_cases(signed, intents, options))
    return list(
        chains_of_cases(signed, intents, format_name, options, is_for_stablenet(test, options))
    )


def forks_with(format_name: str, names: Sequence[str], options: Options) -> Sequence[str]:
    """Those of the forks that have this format. Raises if nothing at all could be filled."""
    if not options.engine.runs(format_name):
        raise FillError(f"{options.engine.name} does not run {format_name} tests")
    if not names:
        raise FillError("the test has no fork yet, so name one")
    if format_name != EngineTest.format:
        return names
    return [each for each in names if has_engine_api(each, options.forks)]


def chain_name(name: str, network: str, networks: Sequence[str]) -> str:
    return f"{name}_{network}" if len(networks) > 1 else name
