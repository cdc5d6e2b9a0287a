"""The signatures in a WBFT header: the validators' seals, and the proposer's randao reveal."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from ethfixtures.chain.consensus.wbft.extra import Extra, Seal, decode_extra, round_hash
from ethfixtures.chain.faults import Fault, fault, wrong
from ethfixtures.models.rejections import Rejection
from ethfixtures.wire.encoding import minimal_bytes
from ethfixtures.wire.hashing import keccak
from ethfixtures.wire.header import Header
from ethfixtures.wire.signing import recover_address

Member = TypeVar("Member")

_RANDAO_VERSION = b"\x01"


class _Kind(NamedTuple):
    name: str
    phase: int
    reason: Rejection


_PREPARED = _Kind("prepared", 0, Rejection.WBFT_INVALID_PREPARED_SEAL)
_COMMITTED = _Kind("committed", 1, Rejection.WBFT_INVALID_COMMITTED_SEAL)
_PREVIOUS_PREPARED = _Kind("previous prepared", 0, Rejection.WBFT_INVALID_PREV_PREPARED_SEAL)
_PREVIOUS_COMMITTED = _Kind("previous committed", 1, Rejection.WBFT_INVALID_PREV_COMMITTED_SEAL)


def quorum(validators: int) -> int:
    return 2 * validators // 3 + 1


def signers(seal: Seal | None, members: Sequence[Member]) -> list[Member]:
    bits = 0 if seal is None else seal.bits
    return [member for index, member in enumerate(members) if bits >> index & 1]


def seal_message(digest: bytes, phase: int) -> bytes:
    """Phase 0 is that of a prepared seal, and 1 that of a committed one."""
    return keccak(digest + bytes([phase]))


def randao_digest(chain_id: int, number: int) -> bytes:
    return keccak(keccak(minimal_bytes(chain_id) + _RANDAO_VERSION + minimal_bytes(number)))


def next_mix(parent: Header, reveal: bytes) -> bytes:
    return (int.from_bytes(parent.mix_hash) ^ int.from_bytes(keccak(reveal))).to_bytes(32)


def seal_faults(header: Header, extra: Extra, keys: Sequence[bytes]) -> list[Fault]:
    digest = round_hash(header, extra, extra.round)
    return [
        *_check(_PREPARED, extra.prepared, digest, keys),
        *_check(_COMMITTED, extra.committed, digest, keys),
    ]


def previous_seal_faults(parent: Header, extra: Extra, keys: Sequence[bytes]) -> list[Fault]:
    """A block carries seals for its parent too, which may have more signers than the parent's."""
    own = decode_extra(parent.extra_data)
    carried = extra.previous_round, extra.previous_prepared, extra.previous_committed
    if carried == (own.round, own.prepared, own.committed):
        return []  # The parent was accepted on these very seals.
    digest = round_hash(parent, own, extra.previous_round)
    return [
        *_check(_PREVIOUS_PREPARED, extra.previous_prepared, digest, keys),
        *_check(_PREVIOUS_COMMITTED, extra.previous_committed, digest, keys),
    ]


def randao_faults(header: Header, parent: Header, reveal: bytes, chain_id: int) -> list[Fault]:
    faults: list[Fault] = []
    digest = randao_digest(chain_id, header.number)
    r, s = int.from_bytes(reveal[:32], "big"), int.from_bytes(reveal[32:64], "big")
    signer = recover_address(digest, reveal[64], r, s) if len(reveal) == 65 else None
    if signer != header.coinbase:
        detail = "the randao reveal is not the coinbase's signature of this chain and height"
        faults.append(fault(detail, Rejection.WBFT_INVALID_RANDAO_REVEAL))
    if header.mix_hash != (mix := next_mix(parent, reveal)):
        faults.append(wrong("mixHash", header.mix_hash, mix, Rejection.WBFT_INVALID_RANDAO_MIX))
    return faults


def _check(kind: _Kind, seal: Seal | None, digest: bytes, keys: Sequence[bytes]) -> list[Fault]:
    flaw = _flaw(seal, seal_message(digest, kind.phase), keys)
    if flaw is None:
        return []
    detail, cause = flaw
    return [fault(f"the {kind.name} seal {detail}", Rejection.INVALID_SEAL, kind.reason, cause)]


def _flaw(seal: Seal | None, message: bytes, keys: Sequence[bytes]) -> tuple[str, Rejection] | None:
    from ethfixtures.evm.precompiles import bls_signatures as bls

    if seal is None or not seal.signature:
        return "is missing", Rejection.WBFT_MISSING_SEAL
    if seal.bits >> len(keys):
        detail = f"names validator {seal.bits.bit_length() - 1}, but there are only {len(keys)}"
        return detail, Rejection.WBFT_UNKNOWN_SEALER
    signed = signers(seal, keys)
    if len(signed) < quorum(len(keys)):
        detail = f"has {len(signed)} of {len(keys)} validators, and needs {quorum(len(keys))}"
        return detail, Rejection.WBFT_NO_QUORUM
    try:
        points = [bls.decode_key(key) for key in signed]
        if bls.verify_aggregate(points, message, bls.decode_signature(seal.signature)):
            return None
    except ValueError:
        detail = "has a signature, or names a key, that is no valid point"
        return detail, Rejection.WBFT_INVALID_SEAL_SIGNATURE
    return "is not its signers' signature of the block", Rejection.WBFT_INVALID_SEAL_SIGNATURE
