"""Ethash's proof of work. The hashing itself is done by the `ethash` package, an extra."""

from importlib.util import find_spec

from ethfixtures.chain.faults import Fault, fault, wrong
from ethfixtures.evm.limits import LimitExceededError
from ethfixtures.models.rejections import Rejection
from ethfixtures.wire.encoding import encode_list
from ethfixtures.wire.hashing import keccak
from ethfixtures.wire.header import Header, header_items

_EPOCH_LENGTH = 30_000
_EPOCHS = 2048  # The last one's cache takes 285 MB.


def missing_extra() -> str | None:
    """Why seals cannot be checked here, or None if they can."""
    if find_spec("ethash") is None:
        return "Ethash seals need the ethash extra: pip install 'ethfixtures[ethash]'"
    return None


def epoch_of(header: Header) -> int:
    epoch = header.number // _EPOCH_LENGTH
    if epoch >= _EPOCHS:
        raise LimitExceededError(f"Ethash is checked only below block {_EPOCHS * _EPOCH_LENGTH}")
    return epoch


def seal_hash(header: Header) -> bytes:
    """The hash of the header without its mix hash and nonce."""
    items = header_items(header)
    return keccak(encode_list(items[:13] + items[15:]))


def hashimoto(header: Header) -> tuple[bytes, bytes]:
    """The final hash and the mix hash that the header's nonce gives."""
    import ethash

    nonce = int.from_bytes(header.nonce, "big")
    final, mix = ethash.hash(epoch_of(header), seal_hash(header), nonce)
    return final, mix


def work_faults(header: Header) -> list[Fault]:
    final, mix = hashimoto(header)
    if header.mix_hash != mix:
        return [wrong("mixHash", header.mix_hash, mix, Rejection.INVALID_SEAL)]
    if int.from_bytes(final, "big") * header.difficulty > 2**256:
        return [fault("the nonce does not meet the difficulty", Rejection.INVALID_SEAL)]
    return []
