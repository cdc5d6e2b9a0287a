"""The header rules that every consensus engine shares."""

# Compiled by mypyc.

from typing import Final

from ethfixtures.chain.consensus.protocol import ConsensusEngine
from ethfixtures.chain.faults import Fault, fault, wrong
from ethfixtures.chain.fees import ELASTICITY, next_excess_blob_gas
from ethfixtures.forks.fork import GAS_PER_BLOB, Fork
from ethfixtures.models.rejections import Rejection
from ethfixtures.wire.header import ACCESS_LIST_FORMAT, Header

_MIN_GAS_LIMIT: Final = 5000
_MAX_GAS_LIMIT: Final = 2**63 - 1
_GAS_LIMIT_DIVISOR: Final = 1024
_MAX_EXTRA_DATA: Final = 32
_LAST_FIELDS: Final = ("blockAccessListHash", "slotNumber")


def misplaced_fields(header: Header, fork: Fork) -> list[tuple[str, bool]]:
    """Each field that is missing or surplus under this fork, and whether the fork wants it."""
    has_blobs = fork.blobs is not None
    fields: list[tuple[str, bool, object]] = [
        ("baseFeePerGas", fork.has_base_fee, header.base_fee_per_gas),
        ("withdrawalsRoot", fork.has_withdrawals, header.withdrawals_root),
        ("blobGasUsed", has_blobs, header.blob_gas_used),
        ("excessBlobGas", has_blobs, header.excess_blob_gas),
        ("parentBeaconBlockRoot", fork.has_beacon_root, header.parent_beacon_block_root),
        ("requestsHash", fork.has_requests, header.requests_hash),
        ("blockAccessListHash", fork.has_block_access_list, header.block_access_list_hash),
        ("slotNumber", fork.has_slot_number, header.slot_number),
    ]
    return [(name, wanted) for name, wanted, value in fields if wanted == (value is None)]


def format_faults(header: Header, fork: Fork) -> list[Fault]:
    return [
        fault(
            f"{fork.name} {'needs' if wanted else 'has no'} {name}",
            *(ACCESS_LIST_FORMAT if name in _LAST_FIELDS else (Rejection.INCORRECT_BLOCK_FORMAT,)),
        )
        for name, wanted in misplaced_fields(header, fork)
    ]


def bound_faults(header: Header, fork: Fork) -> list[Fault]:
    """The limits that a header breaks whatever its parent is."""
    faults: list[Fault] = []
    if header.gas_limit > _MAX_GAS_LIMIT:
        detail = f"gasLimit {header.gas_limit} is above 2**63 - 1"
        faults.append(fault(detail, Rejection.GASLIMIT_TOO_BIG))
    if header.gas_limit < _MIN_GAS_LIMIT:
        detail = f"gasLimit {header.gas_limit} is below {_MIN_GAS_LIMIT}"
        faults.append(fault(detail, Rejection.INVALID_GASLIMIT))
    if header.gas_used > header.gas_limit:
        detail = f"gasUsed {header.gas_used} is above gasLimit {header.gas_limit}"
        faults.append(
            fault(detail, Rejection.INVALID_GAS_USED_ABOVE_LIMIT, Rejection.GAS_USED_OVERFLOW)
        )
    blobs = fork.blobs
    if blobs is not None and (header.blob_gas_used or 0) > blobs.max * GAS_PER_BLOB:
        detail = f"blobGasUsed {header.blob_gas_used} is more than {blobs.max} blobs"
        faults.append(fault(detail, Rejection.BLOB_GAS_USED_ABOVE_LIMIT))
    return faults


def succession_faults(
    header: Header, parent: Header, fork: Fork, consensus: ConsensusEngine
) -> list[Fault]:
    """What does not follow from the parent."""
    faults = _gas_limit_faults(header, parent, fork)
    if header.number != parent.number + 1:
        reason = Rejection.INVALID_BLOCK_NUMBER
        faults.append(wrong("number", header.number, parent.number + 1, reason))
    if header.timestamp < parent.timestamp + consensus.block_period(header):
        detail = f"timestamp {header.timestamp} is too early after the parent's {parent.timestamp}"
        faults.append(fault(detail, Rejection.INVALID_BLOCK_TIMESTAMP_OLDER_THAN_PARENT))
    difficulty = consensus.difficulty(parent, header.timestamp, fork)
    if header.difficulty != difficulty:
        reason = Rejection.INVALID_DIFFICULTY
        faults.append(wrong("difficulty", header.difficulty, difficulty, reason))
    if fork.has_base_fee and header.base_fee_per_gas is not None:
        base_fee = consensus.base_fee(parent, fork)
        if header.base_fee_per_gas != base_fee:
            reason = Rejection.INVALID_BASEFEE_PER_GAS
            faults.append(wrong("baseFeePerGas", header.base_fee_per_gas, base_fee, reason))
    if fork.blobs is not None and header.excess_blob_gas is not None:
        excess = next_excess_blob_gas(parent, fork.blobs)
        if header.excess_blob_gas != excess:
            reason = Rejection.INCORRECT_EXCESS_BLOB_GAS
            faults.append(wrong("excessBlobGas", header.excess_blob_gas, excess, reason))
    return faults


def extra_data_faults(header: Header) -> list[Fault]:
    """Ethereum's limit, which engines that keep their seals there do without."""
    if len(header.extra_data) <= _MAX_EXTRA_DATA:
        return []
    detail = f"extraData has {len(header.extra_data)} bytes, more than {_MAX_EXTRA_DATA}"
    return [fault(detail, Rejection.EXTRA_DATA_TOO_BIG)]


def gas_limit_bounds(parent: Header, fork: Fork) -> tuple[int, int]:
    """The lowest and the highest gas limit that the parent allows its child."""
    reference = parent.gas_limit
    if fork.has_base_fee and parent.base_fee_per_gas is None:
        reference *= ELASTICITY  # EIP-1559: the old limit becomes the target.
    step = reference // _GAS_LIMIT_DIVISOR - 1
    return reference - step, reference + step


def _gas_limit_faults(header: Header, parent: Header, fork: Fork) -> list[Fault]:
    lowest, highest = gas_limit_bounds(parent, fork)
    if lowest <= header.gas_limit <= highest:
        return []
    detail = f"gasLimit {header.gas_limit} is not between {lowest} and {highest}"
    return [fault(detail, Rejection.INVALID_GASLIMIT)]
