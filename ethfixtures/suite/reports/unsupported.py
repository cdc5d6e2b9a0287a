"""Telling of `unsupported` results once for each reason: a new release brings thousands alike."""

from collections.abc import Iterator, Sequence
from operator import attrgetter

from attrs import Factory, define

from ethfixtures.forks.ranges import is_chosen
from ethfixtures.suite.reports.wording import quoted
from ethfixtures.verifiers.results import Result, Status

_MOST_REASONS = 100
_KIND = attrgetter("fork", "format", "status")


@define
class _Group:
    example: str
    count: int = 0
    forks: set[str] = Factory(set)
    formats: set[str] = Factory(set)


class UnsupportedResults:
    def __init__(self, *, in_pytest: bool = False) -> None:
        self._in_pytest = in_pytest
        self._dashes = "--ethfixtures-" if in_pytest else "--"
        self._groups: dict[str, _Group] = {}
        self._kinds: set[tuple[str, str, Status]] = set()

    def add(self, results: Sequence[Result]) -> None:
        self._kinds.update(kinds := set(map(_KIND, results)))
        if any(status is Status.UNSUPPORTED for _, _, status in kinds):
            for result in results:
                if result.status is Status.UNSUPPORTED:
                    group = self._groups.setdefault(result.reason, _Group(result.id))
                    group.count += 1
                    group.forks.add(result.fork)
                    group.formats.add(result.format)

    def notes(self) -> Iterator[str]:
        groups = sorted(self._groups.items(), key=lambda each: (-each[1].count, each[0]))
        for reason, group in groups[:_MOST_REASONS]:
            which = f"such as {group.example}" if group.count > 1 else group.example
            remedy = f"{self._remedy(group)} leaves {'them' if group.count > 1 else 'it'} out"
            yield f"{group.count:,} unsupported ({which}): {reason}; {remedy}"
        if any(reason.startswith("unknown fork") for reason in self._groups):
            yield f"{self._dashes}fork-file names the file that defines a fork of your own"
        if rest := groups[_MOST_REASONS:]:
            yield f"{len(rest):,} more reasons for unsupported are not shown; -v names each result"

    def _remedy(self, group: _Group) -> str:
        """An option that leaves out the group, and nothing that ran."""
        ran = [kind for kind in self._kinds if kind[2] not in (Status.UNSUPPORTED, Status.SKIP)]
        # A fork's name also leaves out the transitions to it.
        forks = frozenset(fork for fork in group.forks if _is_kept(fork, group.forks - {fork}))
        if forks and "" not in forks and all(_is_kept(fork, forks) for fork, _, _ in ran):
            return f"{self._dashes}exclude-fork {quoted(','.join(sorted(forks)))}"
        formats = {name for _, name, _ in ran} - {"", "malformed"}
        if formats and not self._in_pytest and formats.isdisjoint(group.formats):
            return f"--format {','.join(sorted(formats))}"
        return f"a skip_load rule in a {self._dashes}matcher file"


def _is_kept(fork: str, excluded: set[str] | frozenset[str]) -> bool:
    names = frozenset(name for name in excluded if ".." not in name)
    return is_chosen(fork, frozenset(), names)
