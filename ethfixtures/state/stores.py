"""Where trie nodes are kept.

A node's position is its trie's owner followed by the first `depth` nibbles of `key`.
"""

# Compiled by mypyc.

from __future__ import annotations

from typing import Final, final

from ethfixtures.state.node import Node
from ethfixtures.state.table import Table


class NodeStore:
    """Keeps nothing, which is enough to compute the root of a new trie."""

    def __init__(self, table: Table[Node]) -> None:
        self.table: Final = table

    def get(self, owner: bytes, key: bytes, depth: int, reference: bytes) -> Node | None:
        return None

    def put(self, owner: bytes, key: bytes, depth: int, reference: bytes, node: Node) -> None:
        pass

    def release(self, owner: bytes, key: bytes, depth: int) -> None:
        """The node at this position is no longer part of its trie."""


@final
class HashStore(NodeStore):
    """Nodes keyed by their keccak. Tries and versions share them, so none is ever removed."""

    def get(self, owner: bytes, key: bytes, depth: int, reference: bytes) -> Node | None:
        return self.table.get(reference)

    def put(self, owner: bytes, key: bytes, depth: int, reference: bytes, node: Node) -> None:
        self.table.put(reference, node)


@final
class PathStore(NodeStore):
    """Nodes keyed by position, overwritten and deleted in place."""

    def get(self, owner: bytes, key: bytes, depth: int, reference: bytes) -> Node | None:
        return self.table.get(owner + key[:depth])

    def put(self, owner: bytes, key: bytes, depth: int, reference: bytes, node: Node) -> None:
        self.table.put(owner + key[:depth], node)

    def release(self, owner: bytes, key: bytes, depth: int) -> None:
        self.table.put(owner + key[:depth], None)
