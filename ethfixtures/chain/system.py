"""The system contracts that a block calls, and the requests that it gathers (EIP-7685)."""

# Compiled by mypyc.

from collections.abc import Sequence
from hashlib import sha256
from typing import Final

from ethfixtures.chain.faults import Fault
from ethfixtures.forks.fork import Fork
from ethfixtures.models.rejections import Rejection
from ethfixtures.wire.hashing import keccak
from ethfixtures.wire.receipt import Receipt

BEACON_ROOTS: Final = bytes.fromhex("000f3df6d732807ef1319fb7b8bb8522d0beac02")  # EIP-4788
HISTORY: Final = bytes.fromhex("0000f90827f1c53a10cb7a02335b175320002935")  # EIP-2935
WITHDRAWAL_QUEUE: Final = bytes.fromhex("00000961ef480eb55e80d19ad83579a64c007002")  # EIP-7002
CONSOLIDATION_QUEUE: Final = bytes.fromhex("0000bbddc7ce488642fb579f8b00f3a590007251")  # EIP-7251

BUILDER_DEPOSIT_QUEUE: Final = bytes.fromhex("0000bff46984e3725691fa540a8c7589300d8282")  # EIP-8282
BUILDER_EXIT_QUEUE: Final = bytes.fromhex("000064d678505ad48f8ccb093bc65613800e8282")

_DEPOSIT_EVENT: Final = keccak(b"DepositEvent(bytes,bytes,bytes,bytes,bytes)")
_DEPOSIT_EVENT_SIZE: Final = 576
# The offset and size of the public key, credentials, amount, signature and index (EIP-6110).
_DEPOSIT_FIELDS: Final = [(160, 48), (256, 32), (320, 8), (384, 96), (512, 8)]


def queues(fork: Fork) -> list[bytes]:
    """The contracts that give a block its requests, in the order of their types from 1."""
    older = [WITHDRAWAL_QUEUE, CONSOLIDATION_QUEUE] if fork.has_requests else []
    is_newer = fork.has_requests and fork.has_builder_requests
    return [*older, BUILDER_DEPOSIT_QUEUE, BUILDER_EXIT_QUEUE] if is_newer else older


def requests_hash(requests: Sequence[bytes]) -> bytes:
    return sha256(b"".join([sha256(each).digest() for each in requests])).digest()


def logged_deposits(receipts: list[Receipt], contract: bytes) -> tuple[bytes, list[Fault]]:
    deposits: list[bytes] = []
    faults: list[Fault] = []
    for index, receipt in enumerate(receipts):
        for log in receipt.logs:
            if log.address != contract or not log.topics or log.topics[0] != _DEPOSIT_EVENT:
                continue
            if _is_deposit(log.data):
                deposits += [log.data[at + 32 : at + 32 + size] for at, size in _DEPOSIT_FIELDS]
            else:
                reasons = frozenset({Rejection.INVALID_DEPOSIT_EVENT_LAYOUT})
                faults.append(Fault(reasons, "logs a malformed deposit", index))
    return b"".join(deposits), faults


def _is_deposit(data: bytes) -> bool:
    return len(data) == _DEPOSIT_EVENT_SIZE and all(
        _word(data, 32 * position) == offset and _word(data, offset) == size
        for position, (offset, size) in enumerate(_DEPOSIT_FIELDS)
    )


def _word(data: bytes, offset: int) -> int:
    return int.from_bytes(data[offset : offset + 32], "big")
