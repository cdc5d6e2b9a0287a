"""What has changed between two reports, which may be of two releases or two checkouts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from itertools import product

from ethfixtures.suite.matching.identity import closeness, lasting_id
from ethfixtures.suite.reports.lines import Outcome
from ethfixtures.suite.reports.wording import ACCEPTED
from ethfixtures.verifiers.results import Status


class Change(StrEnum):
    """In the order in which they are told."""

    BROKEN = "newly failing"
    FIXED = "fixed"
    EXCUSED = "newly excused"  # A failure or a pass has become a known failure or a skip.
    ADDED = "added"
    GONE = "gone"
    STILL = "still failing"
    SAME = "unchanged"


def compared(old: Iterable[Outcome], new: Iterable[Outcome]) -> dict[Change, list[Outcome]]:
    """Each result under one change, as the new report has it unless it is gone."""
    sides: defaultdict[tuple[str, str], tuple[dict[str, Outcome], ...]]
    sides = defaultdict(lambda: ({}, {}))
    for side, outcomes in enumerate((old, new)):
        for each in outcomes:
            key = lasting_id(each.path, each.name, each.fork, each.index), each.scheme
            paths = sides[key][side]
            # Joined reports may repeat a result, and a pass must not hide a failure.
            if each.path not in paths or each.status not in ACCEPTED:
                paths[each.path] = each
    changes: dict[Change, list[Outcome]] = {change: [] for change in Change}
    for olds, news in sides.values():
        for before, after in _paired(olds, news):
            told = after or before
            assert told is not None
            changes[_change(before, after)].append(told)
    return changes


def _paired(
    olds: dict[str, Outcome], news: dict[str, Outcome]
) -> Iterator[tuple[Outcome | None, Outcome | None]]:
    """Namesakes pair off by how alike their paths end."""
    for path in olds.keys() & news.keys():
        yield olds.pop(path), news.pop(path)
    pairs: Sequence[tuple[str, str]] = list(product(olds, news))
    if len(pairs) > 1:
        pairs = sorted(pairs, key=lambda pair: closeness(pair[1], pair[0]), reverse=True)
    for old, new in pairs:
        if old in olds and new in news:
            yield olds.pop(old), news.pop(new)
    yield from ((each, None) for each in olds.values())
    yield from ((None, each) for each in news.values())


def _change(old: Outcome | None, new: Outcome | None) -> Change:
    if new is None:
        return Change.GONE
    had_failed = old is not None and old.status not in ACCEPTED
    if new.status not in ACCEPTED:
        return Change.STILL if had_failed else Change.BROKEN
    if old is None:
        return Change.ADDED
    if new.status is Status.PASS:
        if old.status is Status.SKIP:
            return Change.ADDED
        return Change.SAME if old.status is Status.PASS else Change.FIXED
    return Change.EXCUSED if had_failed or old.status is Status.PASS else Change.SAME
