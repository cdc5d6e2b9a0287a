"""Counting results, and the verdict on a whole run."""

from collections import Counter
from collections.abc import Iterable, Sequence
from operator import attrgetter

from ethfixtures.forks.names import FORKS, canonical_name
from ethfixtures.suite.reports.wording import ACCEPTED, printable
from ethfixtures.verifiers.results import Result, Status

_FORK_AND_STATUS = attrgetter("fork", "status")
_EIP7610 = attrgetter("eip7610")
_RANKS = {name: rank for rank, name in enumerate(FORKS)}

NO_FORK = "(no fork)"


def in_fork_order(names: Iterable[str]) -> list[str]:
    """Known forks as they came, then the others by name."""
    return sorted(
        set(names), key=lambda name: (_RANKS.get(canonical_name(name), len(_RANKS)), not name, name)
    )


class Tally:
    def __init__(self) -> None:
        self._counts: Counter[tuple[str, Status]] = Counter()
        self.unchecked = 0  # Results with fields that were not checked.
        self.first_unchecked: Result | None = None
        self.eip7610: Counter[bool | None] = Counter()

    def add(self, results: Sequence[Result]) -> None:
        self._counts.update(map(_FORK_AND_STATUS, results))
        self.eip7610.update(map(_EIP7610, results))
        unchecked = [result for result in results if result.unchecked]
        self.unchecked += len(unchecked)
        if unchecked and self.first_unchecked is None:
            self.first_unchecked = unchecked[0]

    @property
    def statuses(self) -> dict[Status, int]:
        """The count of each status that occurred."""
        totals = dict.fromkeys(Status, 0)
        for (_, status), count in self._counts.items():
            totals[status] += count
        return {status: count for status, count in totals.items() if count}

    @property
    def succeeded(self) -> bool:
        """Something passed, and all the rest are known failures or skips."""
        return Status.PASS in self.statuses and ACCEPTED.issuperset(self.statuses)

    def table(self) -> list[str]:
        """A row for each fork and a column for each status."""
        statuses = self.statuses
        rows = [["fork", *statuses]]
        for fork in in_fork_order(fork for fork, _ in self._counts):
            counts = (self._counts[fork, status] for status in statuses)
            rows.append([printable(fork) or NO_FORK, *(f"{n:,}" if n else "-" for n in counts)])
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return [
            "  ".join((row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])))
            for row in rows
        ]

    def __str__(self) -> str:
        return ", ".join(f"{n:,} {status}" for status, n in self.statuses.items()) or "no results"
