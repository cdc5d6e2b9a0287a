"""A block's place in the tree of accepted blocks."""

# Compiled by mypyc.

from __future__ import annotations

from typing import Final, final

from ethfixtures.state.database import Version
from ethfixtures.wire.header import Header

_NO_HASH: Final = bytes(32)


@final
class Link:
    """An accepted block. Only genesis has no parent."""

    def __init__(
        self,
        block_hash: bytes,
        header: Header,
        uncles: tuple[Header, ...],
        parent: Link | None,
        state: Version,
    ) -> None:
        self.hash: Final = block_hash
        self.header: Final = header
        self.uncles: Final = uncles
        self.parent: Final = parent
        self.state: Final = state
        inherited: int = 0 if parent is None else parent.total_difficulty
        self.total_difficulty: Final[int] = inherited + header.difficulty

    def lineage(self, count: int) -> list[Link]:
        """This block and those before it, newest first, as far as `count` or genesis."""
        links: list[Link] = []
        link: Link | None = self
        while link is not None and len(links) < count:
            links.append(link)
            link = link.parent
        return links


@final
class RecentHashes:
    """BLOCKHASH for the child of a block. The walk back is made once, and only if asked for."""

    def __init__(self, parent: Link) -> None:
        self._parent: Final = parent
        self._lineage: list[Link] = []

    def lookup(self, number: int) -> bytes:
        if not self._lineage:
            self._lineage = self._parent.lineage(256)
        age = self._parent.header.number - number
        return self._lineage[age].hash if 0 <= age < len(self._lineage) else _NO_HASH
