"""Transaction tests: what each fork makes of encoded bytes, with no state and no block."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from ethfixtures.chain.intrinsic import LeastGas
from ethfixtures.engines.protocol import Judgement
from ethfixtures.forks.fork import Fork
from ethfixtures.forks.standalone import latest_fork
from ethfixtures.models.transaction import TransactionCase, TransactionResult, TransactionTest
from ethfixtures.state.scheme import Scheme
from ethfixtures.verifiers.claims.fork_name import compare_network, require_in_force
from ethfixtures.verifiers.claims.values import (
    compare,
    compare_given,
    compare_rejection,
    uncompared,
)
from ethfixtures.verifiers.formats import Check
from ethfixtures.verifiers.formats.stand_ins import with_stand_ins
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import Case, Mismatch, Verdict
from ethfixtures.wire.decoding import DecodeError
from ethfixtures.wire.transaction_decoding import decode_transaction


def cases(test: TransactionTest) -> Sequence[Case]:
    """A case has an index only where its fork has a list of several vectors."""
    vectors = test.cases()
    counts = Counter(vector.fork for vector in vectors)
    return [Case(each.fork, each.index if counts[each.fork] > 1 else None) for each in vectors]


def checker(test: TransactionTest, options: Options) -> Check:
    vectors = dict(zip(cases(test), test.cases(), strict=True))
    config = test.config or options.config
    for name in {case.fork for case in vectors} if options.engine.takes_any_fork else ():
        options = with_stand_ins(options, name, config, ())

    def check(case: Case, scheme: Scheme) -> Verdict:
        fork = latest_fork(case.fork, config, options.forks)
        if test.config is not None and test.config.chain:
            require_in_force(case.fork, fork, options.forks)
        options.require_fork(fork, scheme)
        lens = options.lens
        fork = fork if lens is None else lens.through(fork)
        vector = vectors[case]
        found = options.engine.judge_transaction(vector.transaction_bytes, fork, fork.chain_id)
        if lens is not None:
            lens.note_rejection(found.reasons)
        return Verdict(
            mismatches=_compare_verdict(vector.expected, found, options.any_reason)
            or _compare_identity(vector, found, fork)
            or compare_network((each.fork for each in vectors), test.config),
            unchecked=uncompared(
                f"result.{case.fork}.exception", vector.expected.exception, found, options
            ),
        )

    return check


def _compare_verdict(
    expected: TransactionResult, found: Judgement, any_reason: bool
) -> tuple[Mismatch, ...]:
    is_anonymous = expected.hash is None and expected.sender is None
    exception = expected.exception or ("a rejection" if is_anonymous else None)
    return compare_rejection(
        "exception",
        exception,
        found.rejected,
        found.reasons,
        any_reason=any_reason,
        error=found.error,
    )


def _compare_identity(
    vector: TransactionCase, found: Judgement, fork: Fork
) -> tuple[Mismatch, ...]:
    expected = vector.expected
    return (
        compare("hash", expected.hash, found.hash)
        + compare("sender", expected.sender, found.sender)
        + _compare_gas(vector, found, fork)
    )


def _compare_gas(vector: TransactionCase, found: Judgement, fork: Fork) -> tuple[Mismatch, ...]:
    """EEST raises the intrinsic gas to the calldata floor of EIP-7623, and geth does not."""
    claimed, gas = vector.expected.intrinsic_gas, found.intrinsic_gas
    if found.rejected:  # Fillers write an intrinsic gas, mostly zero, for these too.
        return ()
    if claimed is not None and gas is not None and claimed > gas:
        with suppress(DecodeError):  # Another engine may accept what is no transaction.
            transaction = decode_transaction(vector.transaction_bytes)
            gas = max(gas, LeastGas(transaction, found.sender, fork).floor)
    return compare_given("intrinsicGas", claimed, gas)
