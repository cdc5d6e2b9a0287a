"""EIP-7702: the code that points an account at another's."""

# Compiled by mypyc.

from typing import Final

_PREFIX: Final = b"\xef\x01\x00"


def delegate_of(code: bytes) -> bytes | None:
    return code[3:] if len(code) == 23 and code.startswith(_PREFIX) else None


def delegation_to(address: bytes) -> bytes:
    """Delegating to the zero address clears the code."""
    return _PREFIX + address if any(address) else b""
