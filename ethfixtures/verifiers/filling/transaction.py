"""Filling transaction tests."""

from collections.abc import Iterator, Sequence

from attrs import evolve

from ethfixtures.engines.builtin import BUILT_IN
from ethfixtures.forks.standalone import latest_fork
from ethfixtures.models.primitives import Hash32
from ethfixtures.models.state import StateTest
from ethfixtures.models.transaction import TransactionResult, TransactionTest
from ethfixtures.state.scheme import DEFAULT_SCHEME
from ethfixtures.verifiers.filling.errors import FillError, IntentError
from ethfixtures.verifiers.filling.filled import REJECTED_BLOCK, Fates, Filled, Variant
from ethfixtures.verifiers.filling.intent import (
    Intent,
    Intents,
    fate_mismatches,
    read_intents,
    require_known_forks,
    with_intents,
)
from ethfixtures.verifiers.filling.spelling import exception_name, filling_info, optional_address
from ethfixtures.verifiers.filling.state import executed_test, intents_of_case, signed_bytes
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import MalformedCaseError


def fill_transaction(test: TransactionTest, names: Sequence[str], options: Options) -> Filled:
    intents = read_intents(test.info)
    require_known_forks(intents, [*names, *test.results, *(each.name for each in options.forks)])
    if any(each != Intent(forks=each.forks, exception=each.exception) for each in intents or ()):
        raise FillError("the intent of a transaction test can state only forks and expectException")
    cases = test.cases()
    results = {}
    for name in names:
        vectors = [case.transaction_bytes for case in cases if case.fork == name]
        vectors = vectors or list(dict.fromkeys(case.transaction_bytes for case in cases))
        if not vectors:
            if test.transaction_bytes is None:
                raise MalformedCaseError("a transaction test needs txbytes")
            vectors = [test.transaction_bytes]
        results[name] = tuple(_result(test, raw, name, intents, options) for raw in vectors)
    fates: dict[Variant, Fates] = {
        Variant(name, index): (REJECTED_BLOCK if each.exception else (),)
        for name, found in results.items()
        for index, each in enumerate(found)
    }
    filled = TransactionTest(
        test.name,
        test.path,
        results=results,
        transaction_bytes=test.transaction_bytes,
        config=test.config,
        info=with_intents(filling_info(test.info, options.engine, test.format), intents),
    )
    return Filled(filled, fates)


def transactions_of_cases(test: StateTest, intents: Intents, options: Options) -> Iterator[Filled]:
    """One for each case of a signed state test. Most intent needs a state, so it is checked there.

    What is kept of it is whether the transaction is sound by itself.
    """
    if intents is not None:
        executed_test(test, intents, evolve(options, engine=BUILT_IN))
    info = with_intents(test.info, None)
    for fork, cases in test.post.items():
        for index, case in enumerate(cases):
            name, raw = f"{test.name}_{fork}_{index}", signed_bytes(case)
            draft = TransactionTest(name, transaction_bytes=raw, config=test.config, info=info)
            filled, fates = fill_transaction(draft, [fork], options)
            if intents is not None:
                is_unsound = (REJECTED_BLOCK,) in fates.values()
                meant = tuple(
                    Intent(forks=each.forks, exception=each.exception)
                    for each in intents_of_case(intents, case.indexes)
                    if each.exception and is_unsound
                )
                filled = evolve(filled, info=with_intents(filled.info, meant))
            yield Filled(filled, {})


def _result(
    test: TransactionTest, raw: bytes, name: str, intents: Intents, options: Options
) -> TransactionResult:
    fork = latest_fork(name, test.config, options.forks)
    options.require_fork(fork, DEFAULT_SCHEME)
    found = options.engine.judge_transaction(raw, fork, fork.chain_id)
    if intents is not None:
        meant = [each for each in intents if each.holds_under(name)]
        if mismatches := fate_mismatches(meant, found.rejected, found.reasons, found.error):
            raise IntentError(name, mismatches)
    return TransactionResult(
        hash=None if found.hash is None else Hash32(found.hash),
        intrinsic_gas=0 if found.rejected else found.intrinsic_gas,
        sender=optional_address(found.sender),
        exception=exception_name(found.reasons, found.error) if found.rejected else None,
        transaction_bytes=None if raw == test.transaction_bytes else raw,
    )
