"""A key-value table that is cheap to branch and can go to any revision that was marked."""

# Compiled by mypyc.

from __future__ import annotations

from typing import Final, Generic, TypeVar, final

Value = TypeVar("Value")


@final
class Revision(Generic[Value]):
    """A table's contents at one time, as a difference from a revision nearer to the live one.

    Links point towards the live contents, so history that nobody holds is freed.
    """

    def __init__(self) -> None:
        self.nearer: Revision[Value] | None = None
        self.difference: dict[bytes, Value | None] = {}


@final
class Table(Generic[Value]):
    """Own entries over a base that is shared with other branches and never written."""

    def __init__(self, base: dict[bytes, Value]) -> None:
        self._base: Final = base
        self._own: dict[bytes, Value | None] = {}  # None hides an entry of the base.
        self._nearest: Revision[Value] | None = None

    def get(self, key: bytes) -> Value | None:
        if key in self._own:
            return self._own[key]
        return self._base.get(key)

    def put(self, key: bytes, value: Value | None) -> None:
        """None deletes the entry."""
        nearest = self._nearest
        if nearest is not None and key not in nearest.difference:
            nearest.difference[key] = self.get(key)
        if value is None and key not in self._base:
            self._own.pop(key, None)
        else:
            self._own[key] = value

    def entries(self) -> dict[bytes, Value]:
        entries = self._base.copy()
        for key, value in self._own.items():
            if value is None:
                del entries[key]
            else:
                entries[key] = value
        return entries

    def branch(self) -> Table[Value]:
        """An independent table with these entries. It copies only what differs from the base."""
        table = Table(self._base)
        if self._own:
            table._own = self._own.copy()
        return table

    def flattened(self, others: dict[bytes, Value]) -> Table[Value]:
        """An independent table that has all these entries, and the others, in its base."""
        entries = self.entries()
        entries.update(others)
        return Table(entries)

    def mark(self) -> Revision[Value]:
        revision: Revision[Value] = Revision()
        if self._nearest is not None:
            self._nearest.nearer = revision
        self._nearest = revision
        return revision

    def own_size(self) -> int:
        """How many entries `branch` copies."""
        return len(self._own)

    def restore(self, target: Revision[Value]) -> int:
        """Go to a revision that this table marked, and say how many steps that took."""
        route = [target]
        while (nearer := route[-1].nearer) is not None:
            route.append(nearer)
        # Each write records its inverse in the revision just left, which turns the links round.
        self._nearest = None
        steps = len(route)
        for revision in reversed(route):
            steps += len(revision.difference)
            for key, value in revision.difference.items():
                self.put(key, value)
            if self._nearest is not None:
                self._nearest.nearer = revision
            revision.nearer = None
            revision.difference = {}
            self._nearest = revision
        return steps
