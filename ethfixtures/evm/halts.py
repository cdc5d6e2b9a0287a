"""Exceptional halts, in geth's words so that traces compare equal. Never compiled."""

from typing import Final

OUT_OF_GAS: Final = "out of gas"
GAS_OVERFLOW: Final = "gas uint64 overflow"
WRITE_PROTECTION: Final = "write protection"
REVERTED: Final = "execution reverted"
INVALID_OPCODE: Final = "invalid opcode"


class HaltError(Exception):
    """The frame ends, and loses its gas."""


class UnpricedError(HaltError):
    """The instruction was refused while its price was being worked out."""

    def __str__(self) -> str:
        return f"{OUT_OF_GAS}: {self.args[0]}"


def stack_underflow(height: int, needed: int) -> str:
    return f"stack underflow ({height} <=> {needed})"
