"""Filling transaction tests."""

from collections.abc import Sequence

from ethfixtures.forks.standalone import latest_fork
from ethfixtures.models.primitives import Hash32
from ethfixtures.models.transaction import TransactionResult, TransactionTest
from ethfixtures.state.scheme import DEFAULT_SCHEME
from ethfixtures.verifiers.filling.spelling import exception_name, filling_info, optional_address
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import MalformedCaseError


def fill_transaction(
    test: TransactionTest, names: Sequence[str], options: Options
) -> TransactionTest:
    cases = test.cases()
    results = {}
    for name in names:
        vectors = [case.transaction_bytes for case in cases if case.fork == name]
        vectors = vectors or list(dict.fromkeys(case.transaction_bytes for case in cases))
        if not vectors:
            if test.transaction_bytes is None:
                raise MalformedCaseError("a transaction test needs txbytes")
            vectors = [test.transaction_bytes]
        results[name] = tuple(_result(test, raw, name, options) for raw in vectors)
    return TransactionTest(
        test.name,
        test.path,
        results=results,
        transaction_bytes=test.transaction_bytes,
        config=test.config,
        info=filling_info(test.info, options.engine, test.format),
    )


def _result(test: TransactionTest, raw: bytes, name: str, options: Options) -> TransactionResult:
    fork = latest_fork(name, test.config, options.forks)
    options.require_fork(fork, DEFAULT_SCHEME)
    found = options.engine.judge_transaction(raw, fork, fork.chain_id)
    return TransactionResult(
        hash=None if found.hash is None else Hash32(found.hash),
        intrinsic_gas=0 if found.rejected else found.intrinsic_gas,
        sender=optional_address(found.sender),
        exception=exception_name(found.reasons, found.error) if found.rejected else None,
        transaction_bytes=None if raw == test.transaction_bytes else raw,
    )
