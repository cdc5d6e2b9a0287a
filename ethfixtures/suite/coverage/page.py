"""Coverage as a web page: heat maps of rules, and of what is reached, by fork."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ethfixtures.suite.coverage.wording import headline
from ethfixtures.suite.reports.page import templates
from ethfixtures.verifiers.coverage.api import Coverage, Mutation
from ethfixtures.verifiers.coverage.targets import KINDS

OPENING = rb"(?s)<!DOCTYPE html>.*<title>ethfixtures coverage"


class _Cell(NamedTuple):
    done: int
    possible: int
    missing: str
    lines: list[str]

    @property
    def tone(self) -> str:
        if self.done == self.possible:
            return "good" if self.possible else "moot"
        return "excused" if self.done else "bad"


_Map = defaultdict[str, dict[str, _Cell]]


def page(forks: Mapping[str, Coverage], notes: Sequence[str]) -> str:
    maps: dict[str, _Map] = {title: defaultdict(dict) for title in ("rules", *KINDS)}
    for name, found in forks.items():
        for rule, changes in found.rules.items():
            maps["rules"][rule][name] = _rule_cell(changes)
        endings: defaultdict[tuple[str, str], dict[str, int]] = defaultdict(dict)
        for target, count in found.reach.items():
            endings[target.kind, target.subject][target.ending] = count
        for (kind, subject), counts in endings.items():
            maps[kind][subject][name] = _reach_cell(counts)
    return (
        templates()
        .get_template("coverage.html")
        .render(
            forks={name: (found, headline(found)) for name, found in forks.items()},
            maps={
                title: sorted(rows.items(), key=_gaps_first) for title, rows in maps.items() if rows
            },
            notes=notes,
        )
    )


def _gaps_first(row: tuple[str, dict[str, _Cell]]) -> tuple[bool, str]:
    return all(cell.done == cell.possible for cell in row[1].values()), row[0]


def _rule_cell(changes: Sequence[Mutation]) -> _Cell:
    done = sum(bool(each.noticed_by) for each in changes)
    gaps = [each.change for each in changes if each.is_gap]
    lines = [
        f"{each.change}: {each.noticed_by or each.unnoticeable or 'unnoticed'}" for each in changes
    ]
    return _Cell(done, done + len(gaps), ", ".join(gaps), lines)


def _reach_cell(counts: Mapping[str, int]) -> _Cell:
    gaps = [ending for ending, count in counts.items() if not count]
    lines = [f"{ending or 'reached'}: {count:,} cases" for ending, count in counts.items()]
    return _Cell(len(counts) - len(gaps), len(counts), ", ".join(gaps), lines)
