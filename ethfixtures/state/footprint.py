"""What one transaction read and changed."""

# Compiled by mypyc.

from typing import Final, final

from ethfixtures.state.changes import Change


@final
class Footprint:
    """`reads` has each account that was read or written, with its slots, failed frames included.

    `changes` has each nonce, balance, code and slot that ends other than it began.
    """

    def __init__(self) -> None:
        self.reads: Final[dict[bytes, set[int]]] = {}
        self.changes: Final[list[Change]] = []

    def slots_of(self, address: bytes) -> set[int]:
        slots = self.reads.get(address)
        if slots is None:
            slots = self.reads[address] = set()
        return slots


NO_FOOTPRINT: Final = Footprint()
"""What a state that does not record gives. It stays empty."""
