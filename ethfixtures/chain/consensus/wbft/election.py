"""Choosing the next epoch's validators, and holding an epoch block's record against the choice."""

from collections.abc import Sequence

from ethfixtures.chain.consensus.wbft.diligence import Scores
from ethfixtures.chain.consensus.wbft.extra import EpochInfo
from ethfixtures.chain.consensus.wbft.ranking import rank
from ethfixtures.chain.consensus.wbft.slots import Registry
from ethfixtures.chain.faults import Fault, wrong
from ethfixtures.models.anzeon import TieOrder
from ethfixtures.models.rejections import Rejection
from ethfixtures.wire.hashing import keccak

_SHUFFLE_ROUNDS = 33


def elect(scores: Scores, registry: Registry, seed: bytes, ties: TieOrder) -> EpochInfo:
    """Every candidate who has a key is a validator; diligence and the seed decide the order."""
    candidates = tuple(map(scores.candidate, registry.candidates()))
    order = rank([each.diligence for each in candidates], ties)
    shuffled = [order[position] for position in shuffle(len(order), seed)]
    keyed = [(index, key) for index in shuffled if (key := registry.key(candidates[index].address))]
    return EpochInfo(candidates, tuple(index for index, _ in keyed), tuple(key for _, key in keyed))


def shuffle(count: int, seed: bytes) -> list[int]:
    """The beacon chain's swap-or-not permutation, with Keccak and fewer rounds."""
    positions = list(range(count))
    for number in range(_SHUFFLE_ROUNDS):
        salted = seed + bytes([number])
        pivot = int.from_bytes(keccak(salted)[:8], "little")
        pages = range((count + 255) // 256)
        coins = b"".join(keccak(salted + page.to_bytes(4, "little")) for page in pages)
        for slot, position in enumerate(positions):
            mirror = (pivot - position) % count
            byte, bit = divmod(max(position, mirror), 8)
            if coins[byte] >> bit & 1:
                positions[slot] = mirror
    return positions


def record_faults(stated: EpochInfo, due: EpochInfo) -> list[Fault]:
    """The first difference in each of the record's lists."""
    return [
        *_difference("candidate", _addresses(stated), _addresses(due)),
        *_difference("diligence", _diligences(stated), _diligences(due)),
        *_difference("validator", stated.indices, due.indices),
        *_difference("key", stated.keys, due.keys),
    ]


def _addresses(epoch: EpochInfo) -> list[bytes]:
    return [each.address for each in epoch.candidates]


def _diligences(epoch: EpochInfo) -> list[int]:
    return [each.diligence for each in epoch.candidates]


def _difference(name: str, stated: Sequence[object], due: Sequence[object]) -> list[Fault]:
    reason = Rejection.WBFT_INVALID_EPOCH_INFO
    if len(stated) != len(due):
        return [wrong(f"the epoch info's {name} count", len(stated), len(due), reason)]
    for index, (left, right) in enumerate(zip(stated, due, strict=True)):
        if left != right:
            return [wrong(f"the epoch info's {name} {index}", left, right, reason)]
    return []
