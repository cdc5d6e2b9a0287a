"""Failures, grouped by their cause so that each cause is told once."""

from bisect import insort
from collections import Counter
from collections.abc import Iterable, Iterator
from math import inf

from ethfixtures.suite.causes.stated import stated_cause
from ethfixtures.suite.reports.tally import in_fork_order
from ethfixtures.suite.reports.wording import ACCEPTED, counted, printable
from ethfixtures.verifiers.results import Result

_Rank = tuple[bool, float, str, str]


def cause_of(result: Result) -> str:
    if result.cause is not None:
        return result.cause.text
    return stated_cause(result.status, result.reason, result.mismatches)


class Group:
    """The failures of one cause. Only the smallest few are kept."""

    def __init__(self, cause: str, kept: int) -> None:
        self.cause, self.count = cause, 0
        self.forks: Counter[str] = Counter()
        self.opcodes: Counter[str] = Counter()
        self.formats: Counter[str] = Counter()
        self.schemes: set[str] = set()
        self.members: list[Result] = []
        self._kept = kept

    def add(self, result: Result) -> None:
        self.count += 1
        self.forks[result.fork] += 1
        self.formats[result.format] += 1
        self.schemes.add(result.scheme)
        if result.cause and result.cause.opcode:
            self.opcodes[result.cause.opcode] += 1
        insort(self.members, result, key=_rank)
        del self.members[self._kept :]

    @property
    def smallest(self) -> Result:
        return self.members[0]

    def about(self) -> list[str]:
        """The smallest test's own description, and where its source is."""
        cause = self.smallest.cause
        return list(filter(None, (cause.description, cause.source))) if cause else []

    def facts(self, schemes: frozenset[str]) -> Iterator[tuple[str, str]]:
        """What the failures share. `schemes` are the storage variants that the run had."""
        if forks := in_fork_order(filter(None, self.forks)):
            yield "forks", ", ".join(map(printable, forks))
        if len(self.formats) > 1:
            yield "formats", _tallied(self.formats)
        if self.opcodes and not any(name in self.cause.split() for name in self.opcodes):
            yield "opcodes", _tallied(self.opcodes)
        if (own := self.schemes - {""}) and own < schemes - {""}:
            yield "only under", ", ".join(sorted(own))

    def __str__(self) -> str:
        return f"{counted(self.count, 'failure')}: {printable(self.cause)}"


class Causes:
    def __init__(self, kept: int) -> None:
        """`kept` is how many failures of each cause are remembered."""
        self.groups: dict[str, Group] = {}
        self._kept = kept

    def add(self, results: Iterable[Result]) -> None:
        for result in results:
            if result.status not in ACCEPTED:
                cause = cause_of(result)
                if cause not in self.groups:
                    self.groups[cause] = Group(cause, self._kept)
                self.groups[cause].add(result)

    def in_order(self) -> list[Group]:
        return sorted(self.groups.values(), key=lambda group: (-group.count, group.cause))


def _rank(result: Result) -> _Rank:
    size = result.cause.size if result.cause else inf
    return result.diagnosis is None, size, result.id, result.scheme


def _tallied(counts: Counter[str]) -> str:
    ordered = sorted(counts.items(), key=lambda each: (-each[1], each[0]))
    return ", ".join(f"{printable(name)} ({count:,})" for name, count in ordered)
