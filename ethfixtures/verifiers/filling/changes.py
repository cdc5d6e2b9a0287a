"""Which cases a refill turned from valid to rejected, from success to failure, or back."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from typing import NamedTuple

from attrs import evolve

from ethfixtures.engines.builtin import BUILT_IN
from ethfixtures.forks.mainnet import MAINNET
from ethfixtures.models.engine import EngineTest
from ethfixtures.models.state import StateTest
from ethfixtures.models.transaction import TransactionTest
from ethfixtures.state.scheme import DEFAULT_SCHEME
from ethfixtures.verifiers.claims.headers import header_from
from ethfixtures.verifiers.filling.builder import ChainBuilder
from ethfixtures.verifiers.filling.errors import FillError, refusing
from ethfixtures.verifiers.filling.filled import (
    REJECTED_BLOCK,
    Fate,
    Fates,
    Fillable,
    Filled,
    Variant,
)
from ethfixtures.verifiers.filling.handwriting import UNFILLED
from ethfixtures.verifiers.filling.payloads import blocks_of
from ethfixtures.verifiers.filling.state import fate_of
from ethfixtures.verifiers.formats.state import StateChecker
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import Case, case_id

_AGES = {fork.name: age for age, fork in enumerate(MAINNET)}


class Change(NamedTuple):
    case: str  # Its id within the filled file.
    before: Fate
    after: Fate


def changes(source: Fillable, filled: Iterable[Filled], options: Options) -> Iterator[Change]:
    """A new fork is held against the source's nearest, which is executed to learn of success."""
    options = evolve(options, engine=BUILT_IN)
    earlier = cache(partial(_earlier_fates, source, options))
    for test, cases in filled:
        for variant, fates in cases.items():
            fork = _nearest(variant.fork, source)
            is_new = fork != variant.fork
            index = variant.position if isinstance(source, TransactionTest) else None
            before = earlier(Variant(fork, index, variant.indexes), is_new)
            if turn := _turn(before, fates):
                yield Change(case_id("", test.name, variant.fork, variant.position), *turn)


def forks_of(test: Fillable) -> list[str]:
    """The forks that a test is for."""
    if isinstance(test, StateTest):
        return list(test.post)
    if isinstance(test, TransactionTest):
        return list({**test.results, **test.legacy_results})
    return [test.network] if test.network else []


def _nearest(fork: str, source: Fillable) -> str:
    def distance(name: str) -> tuple[bool, int]:
        return name != fork, abs(_AGES.get(name, len(_AGES)) - _AGES.get(fork, len(_AGES)))

    return min(forks_of(source), key=distance, default="")


def _earlier_fates(source: Fillable, options: Options, variant: Variant, is_new: bool) -> Fates:
    """Empty for what was never filled. Under its own fork, only validity can have changed."""
    if not variant.fork:
        return ()
    if isinstance(source, StateTest):
        return _of_state_case(source, options, variant, is_new)
    if isinstance(source, TransactionTest):
        results = [each.expected for each in source.cases() if each.fork == variant.fork]
        chosen = results[variant.position or 0 :][:1]
        return tuple(REJECTED_BLOCK if each.exception or not each.hash else () for each in chosen)
    test = blocks_of(source, options) if isinstance(source, EngineTest) else source
    if is_new:
        with suppress(FillError), refusing():
            genesis = header_from(test.genesis)
            builder = ChainBuilder(test.network, genesis, test.pre, test.config, None, options)
            for block in test.blocks:
                builder.send(block.rlp)
            return builder.fates()
    return tuple(REJECTED_BLOCK if each.header is None else () for each in test.blocks)


def _of_state_case(test: StateTest, options: Options, variant: Variant, is_new: bool) -> Fates:
    for index, case in enumerate(test.post[variant.fork]):
        if case.indexes != variant.indexes or case.state_root == UNFILLED:
            continue
        if is_new and not case.exception:
            with suppress(FillError), refusing():
                checker = StateChecker(test, options)
                return (
                    (fate_of(checker.execute_case(Case(variant.fork, index), DEFAULT_SCHEME)),),
                )
        return (REJECTED_BLOCK if case.exception else (),)
    return ()


def _turn(before: Fates, after: Fates) -> tuple[Fate, Fate] | None:
    """The first change of validity, or else the first between success and failure."""
    blocks = list(zip(before, after, strict=False))
    for old, new in blocks:
        if (old == REJECTED_BLOCK) != (new == REJECTED_BLOCK):
            is_worse = new == REJECTED_BLOCK
            return (Fate.VALID, Fate.REJECTED) if is_worse else (Fate.REJECTED, Fate.VALID)
    pairs = (pair for old, new in blocks for pair in zip(old, new, strict=False))
    return next((pair for pair in pairs if {*pair} == {Fate.SUCCESS, Fate.FAILURE}), None)
