"""The compression function F of BLAKE2b (EIP-152)."""

from ethfixtures.evm.precompiles.prices import BLAKE2_INPUT_SIZE

try:
    from blake2b import decode_and_compress
except ModuleNotFoundError:
    from ethfixtures.evm.precompiles.blake2_substitute import decode_and_compress


def compress(data: bytes) -> bytes | None:
    if len(data) != BLAKE2_INPUT_SIZE or data[-1] > 1:  # The last byte flags the final block.
        return None
    return bytes(decode_and_compress(data))
