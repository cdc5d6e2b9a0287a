"""Where new contracts are put."""

# Compiled by mypyc.

from ethfixtures.wire.encoding import encode_bytes, encode_integer, encode_list
from ethfixtures.wire.hashing import keccak


def create_address(sender: bytes, nonce: int) -> bytes:
    return keccak(encode_list([encode_bytes(sender), encode_integer(nonce)]))[12:]


def create2_address(sender: bytes, salt: int, init_code: bytes) -> bytes:
    """EIP-1014."""
    return keccak(b"\xff" + sender + salt.to_bytes(32, "big") + keccak(init_code))[12:]
