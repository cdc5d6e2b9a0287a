"""Transaction tests: what each fork makes of encoded bytes, with no state and no block."""

from collections import Counter
from collections.abc import Sequence

from attrs import frozen

from ethfixtures.chain.intrinsic import intrinsic_gas
from ethfixtures.chain.validity import identify_sender, stateless_faults
from ethfixtures.forks.fork import Fork
from ethfixtures.forks.names import fork_named
from ethfixtures.models.rejections import Rejection
from ethfixtures.models.transaction import TransactionResult, TransactionTest
from ethfixtures.state.scheme import Scheme
from ethfixtures.verify.claims import compare, compare_rejection
from ethfixtures.verify.dispatch import Check
from ethfixtures.verify.options import Options
from ethfixtures.verify.results import Case, Mismatch, Verdict
from ethfixtures.wire.decoding import DecodeError
from ethfixtures.wire.hashing import keccak
from ethfixtures.wire.signing import recover_fee_payer
from ethfixtures.wire.transaction import FEE_DELEGATED, Transaction
from ethfixtures.wire.transaction_decoding import decode_transaction, transaction_type

STORES_STATE = False


@frozen(kw_only=True)
class Reading:
    """Every rule that a transaction breaks or, if there is none, what identifies it."""

    reasons: frozenset[Rejection] = frozenset()
    hash: bytes | None = None
    sender: bytes | None = None
    intrinsic_gas: int | None = None  # Without the calldata floor of EIP-7623.


def cases(test: TransactionTest) -> Sequence[Case]:
    """A case has an index only where its fork has a list of several vectors."""
    vectors = test.cases()
    counts = Counter(vector.fork for vector in vectors)
    return [Case(each.fork, each.index if counts[each.fork] > 1 else None) for each in vectors]


def checker(test: TransactionTest, options: Options) -> Check:
    vectors = dict(zip(cases(test), test.cases(), strict=True))
    config = test.config or options.config

    def check(case: Case, scheme: Scheme) -> Verdict:
        vector = vectors[case]
        chain_id = 1 if config is None or config.chain_id is None else config.chain_id
        fork = fork_named(case.fork, options.forks)
        found = read_transaction(vector.transaction_bytes, fork, chain_id)
        return Verdict(mismatches=_compare(vector.expected, found, options.any_reason))

    return check


def read_transaction(raw: bytes, fork: Fork, chain_id: int = 1) -> Reading:
    """Decode a transaction, recover its signers and apply every rule that needs no state."""
    try:
        tx = decode_transaction(raw)
    except DecodeError as error:
        if transaction_type(raw) in fork.transaction_types:
            return Reading(reasons=error.reasons)
        return Reading(reasons=error.reasons | {Rejection.TYPE_NOT_SUPPORTED})
    sender, reasons = identify_sender(tx, fork, chain_id)
    reasons = reasons.union(stateless_faults(tx, fork, tx.max_priority_fee_per_gas))
    if tx.type == FEE_DELEGATED and not _payer_signed(tx):
        reasons |= {Rejection.INVALID_FEE_PAYER}
    if reasons:
        return Reading(reasons=reasons)
    return Reading(hash=keccak(raw), sender=sender, intrinsic_gas=intrinsic_gas(tx, fork))


def _payer_signed(tx: Transaction) -> bool:
    """The rule of go-stablenet's pool. Its block processing never looks at this signature."""
    return tx.fee_payer is not None and recover_fee_payer(tx) == tx.fee_payer


def _compare(expected: TransactionResult, found: Reading, any_reason: bool) -> tuple[Mismatch, ...]:
    exception = expected.exception
    if expected.hash is None and expected.sender is None:
        exception = exception or "a rejection"
    rejected = bool(found.reasons)
    verdict = compare_rejection("exception", exception, rejected, found.reasons, any_reason=any_reason)
    if verdict:
        return verdict
    identity = compare("hash", expected.hash, found.hash) + compare("sender", expected.sender, found.sender)
    # Fillers write an intrinsic gas, mostly zero, for rejected transactions too.
    if rejected or expected.intrinsic_gas is None:
        return identity
    return identity + compare("intrinsicGas", expected.intrinsic_gas, found.intrinsic_gas)
