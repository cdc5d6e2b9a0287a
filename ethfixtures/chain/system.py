"""The system contracts that a block calls, and the requests that it gathers (EIP-7685)."""

# Compiled by mypyc.

from collections.abc import Sequence
from hashlib import sha256
from typing import Final

from ethfixtures.chain.faults import Fault, fault
from ethfixtures.chain.transaction import system_call
from ethfixtures.evm.environment import BlockEnvironment
from ethfixtures.forks.fork import Fork
from ethfixtures.models.rejections import Rejection
from ethfixtures.state.journal import State
from ethfixtures.wire.hashing import keccak
from ethfixtures.wire.header import Header
from ethfixtures.wire.receipt import Receipt

BEACON_ROOTS: Final = bytes.fromhex("000f3df6d732807ef1319fb7b8bb8522d0beac02")  # EIP-4788
HISTORY: Final = bytes.fromhex("0000f90827f1c53a10cb7a02335b175320002935")  # EIP-2935
WITHDRAWAL_QUEUE: Final = bytes.fromhex("00000961ef480eb55e80d19ad83579a64c007002")  # EIP-7002
CONSOLIDATION_QUEUE: Final = bytes.fromhex("0000bbddc7ce488642fb579f8b00f3a590007251")  # EIP-7251

_QUEUES: Final = [(b"\x01", WITHDRAWAL_QUEUE), (b"\x02", CONSOLIDATION_QUEUE)]
# Where fixtures filled before Prague was final have the queues. It only explains a rejection.
_DRAFT_ADDRESSES: Final = {
    WITHDRAWAL_QUEUE: bytes.fromhex("0c15f14308530b7cdb8460094bbb9cc28b9aaaaa"),
    CONSOLIDATION_QUEUE: bytes.fromhex("00431f263ce400f4455c2dcf564e53007ca4bbbb"),
}
_DEPOSIT_EVENT: Final = keccak(b"DepositEvent(bytes,bytes,bytes,bytes,bytes)")
_DEPOSIT_EVENT_SIZE: Final = 576
# The offset and size of the public key, credentials, amount, signature and index (EIP-6110).
_DEPOSIT_FIELDS: Final = [(160, 48), (256, 32), (320, 8), (384, 96), (512, 8)]


def call_opening_contracts(
    state: State, header: Header, environment: BlockEnvironment, fork: Fork
) -> None:
    """The calls before the first transaction. Neither makes a block invalid by failing."""
    beacon_root = header.parent_beacon_block_root
    if fork.has_beacon_root and beacon_root is not None:
        system_call(state, BEACON_ROOTS, beacon_root, environment, fork)
    if fork.stores_block_hashes:
        system_call(state, HISTORY, header.parent_hash, environment, fork)


def gather_requests(
    state: State,
    receipts: list[Receipt],
    deposit_contract: bytes,
    environment: BlockEnvironment,
    fork: Fork,
) -> tuple[list[bytes], list[Fault]]:
    """The block's requests, each behind its type byte, and what went wrong in getting them."""
    deposits, faults = _deposits(receipts, deposit_contract)
    requests = [b"\x00" + deposits] if deposits else []
    for kind, address in _QUEUES:
        if not state.code(state.account(address)):
            faults.append(_absence(state, address))
            continue
        outcome = system_call(state, address, b"", environment, fork)
        if not outcome.succeeded:
            detail = f"the system contract 0x{address.hex()} failed: {outcome.error}"
            faults.append(fault(detail, Rejection.SYSTEM_CONTRACT_CALL_FAILED))
        elif outcome.output:
            requests.append(kind + outcome.output)
    return requests, faults


def requests_hash(requests: Sequence[bytes]) -> bytes:
    return sha256(b"".join([sha256(each).digest() for each in requests])).digest()


def _absence(state: State, address: bytes) -> Fault:
    detail = f"the system contract 0x{address.hex()} has no code"
    if state.code(state.account(_DRAFT_ADDRESSES[address])):
        detail += ", but its address in a draft of Prague has"
    return fault(detail, Rejection.SYSTEM_CONTRACT_EMPTY)


def _deposits(receipts: list[Receipt], contract: bytes) -> tuple[bytes, list[Fault]]:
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
