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
        self._shortcut: Final[Link | None] = None if parent is None else parent._leap()

    def ancestor(self, number: int) -> Link:
        """The block of this chain at a height, or genesis if that is higher. Logarithmic."""
        link = self
        while link.header.number > number and link.parent is not None:
            far = link._shortcut
            link = far if far is not None and far.header.number >= number else link.parent
        return link

    def _leap(self) -> Link:
        """A child's shortcut. Two leaps of one length in a row join (Myers's skew-binary lists)."""
        near = self._shortcut
        far = None if near is None else near._shortcut
        if near is None or far is None:
            return self
        return far if self.header.number + far.header.number == 2 * near.header.number else self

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
    """BLOCKHASH for the child of a block. The walk back is made once, as far as is asked for."""

    def __init__(self, parent: Link) -> None:
        self._lineage: Final = [parent]

    def lookup(self, number: int) -> bytes:
        lineage = self._lineage
        age = lineage[0].header.number - number
        while len(lineage) <= age and (older := lineage[-1].parent) is not None:
            lineage.append(older)
        return lineage[age].hash if 0 <= age < len(lineage) else _NO_HASH
