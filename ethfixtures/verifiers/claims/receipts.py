"""Comparing a receipt that a fixture claims with the real one."""

from collections.abc import Iterable, Iterator, Sequence

from attrs import evolve

from ethfixtures.models.primitives import Address
from ethfixtures.models.receipt import DecodedReceipt
from ethfixtures.verifiers.claims.values import compare, compare_fields, compare_given, mismatch
from ethfixtures.verifiers.results import Mismatch
from ethfixtures.wire.receipt import Log, Receipt, encode_receipt, logs_hash


def compare_receipt(
    claim: str, expected: DecodedReceipt, found: Receipt, transaction_hash: bytes | None
) -> Iterator[Mismatch]:
    """`transaction_hash` is None where the transaction was never signed."""
    yield from compare_fields(
        claim,
        ("transactionHash", transaction_hash and expected.transaction_hash, transaction_hash),
        ("type", expected.type, found.type),
        ("status", expected.status, found.succeeded),
        ("postState", expected.post_state, found.state_root),
        ("cumulativeGasUsed", expected.cumulative_gas_used, found.cumulative_gas_used),
        ("bloom", expected.bloom, found.bloom),
    )
    if expected.rlp is not None and expected.rlp != (encoded := encode_receipt(found)):
        # A wrong status is told once, not again as a byte of the encoding.
        status = found.succeeded if expected.status is None else expected.status
        if expected.rlp != encode_receipt(found.replace(succeeded=status)):
            yield mismatch(f"{claim}.rlp", expected.rlp, encoded)
    if expected.logs is None:
        return
    yield from compare(f"{claim}.logs.length", len(expected.logs), len(found.logs))
    for index, (claimed, log) in enumerate(zip(expected.logs, found.logs, strict=False)):
        yield from compare_given(f"{claim}.logs[{index}].address", claimed.address, log.address)
        yield from compare_given(f"{claim}.logs[{index}].topics", claimed.topics, log.topics)
        yield from compare_given(f"{claim}.logs[{index}].data", claimed.data, log.data)


def compare_bare_receipt(
    expected: DecodedReceipt, known: Receipt, transaction_hash: bytes | None, found_logs: bytes
) -> list[Mismatch]:
    """For an engine that tells only its logs' hash. Status and gas can be held only to the RLP."""
    claimed = _as_claimed(expected, known.type).replace(state_root=known.state_root)
    mismatches: list[Mismatch] = []
    if expected.logs is None:
        expected = evolve(expected, bloom=None)
    else:
        mismatches += compare("receipt.logs", logs_hash(claimed.logs), found_logs)
    checkable = expected if is_whole(expected) else evolve(expected, rlp=None)
    return [*mismatches, *compare_receipt("receipt", checkable, claimed, transaction_hash)]


def claimed_receipts(
    claims: Sequence[DecodedReceipt], types: Iterable[int]
) -> tuple[Receipt, ...] | None:
    """A block's receipts as the fixture spells them out, if it leaves out nothing."""
    if not all(map(is_whole, claims)):
        return None
    return tuple(map(_as_claimed, claims, types))


def is_whole(claim: DecodedReceipt) -> bool:
    outcome = claim.post_state or claim.status
    return None not in (outcome, claim.cumulative_gas_used, claim.logs)


def _as_claimed(claim: DecodedReceipt, transaction_type: int) -> Receipt:
    logs = claim.logs or ()
    return Receipt(
        type=transaction_type,
        succeeded=bool(claim.status),
        cumulative_gas_used=claim.cumulative_gas_used or 0,
        logs=tuple(
            Log(log.address or Address(b""), log.topics or (), log.data or b"") for log in logs
        ),
        state_root=claim.post_state,
    )
