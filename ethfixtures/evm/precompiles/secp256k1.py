"""The ECRECOVER precompile."""

from ethfixtures.evm.precompiles.words import read_number
from ethfixtures.wire.signing import recover_address


def recover(data: bytes) -> bytes:
    """The signer as a word. A bad signature gives no output, and does not fail the call."""
    v, r, s = (read_number(data, start) for start in (32, 64, 96))
    address = recover_address(data[:32], v - 27, r, s) if v in (27, 28) else None
    return b"" if address is None else address.rjust(32, b"\0")
