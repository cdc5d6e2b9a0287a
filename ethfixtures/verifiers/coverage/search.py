"""Finding, for each mutant, a case that notices it: the likeliest first, and no more than one."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from heapq import heapify, heappop, heappush
from itertools import islice
from typing import NamedTuple

from attrs import define, field

from ethfixtures.verifiers.coverage.mutants import Mutant
from ethfixtures.verifiers.coverage.targets import marks_of
from ethfixtures.verifiers.coverage.watching import Reach, Sample
from ethfixtures.verifiers.results import Status

_GROWTH = 6  # Each round tries this many times the cases of the last.
_MOST_LOST = 3  # Each costs a whole timeout.
_FLAT_WORK = 500  # What any case costs, in blocks.
_COMMON_WORDS = frozenset({"gas", "max", "has", "opcode", "precompile", "transaction", "new"})


class Trial(NamedTuple):
    """One case, to run under each of these mutants."""

    sample: Sample
    mutants: tuple[Mutant, ...]


class Answer(NamedTuple):
    status: Status
    reason: str


Trier = Callable[[Iterator[Trial]], Iterable[tuple[Trial, Sequence[Answer]]]]
"""Takes each trial only when it can start on it. It may answer in any order, or in parts."""


@define
class Finding:
    witness: Sample | None = None  # A case that fails under the mutant.
    undecided: dict[str, str] = field(factory=dict)  # Cases that gave no verdict, and why.
    lost: int = 0


def smallest_cover(samples: Iterable[Sample]) -> list[Sample]:
    """Few and quick cases that reach all that these do. Each next adds the most for its work."""
    cheapest: dict[Reach, Sample] = {}
    for sample in sorted(samples, key=_cheapness):
        cheapest.setdefault(sample.reach, sample)
    choices = [(each, {*marks_of(reach), *reach.fields}) for reach, each in cheapest.items()]
    heap = [(-float("inf"), at) for at in range(len(choices))]
    heapify(heap)
    covered: set[object] = set()
    cover = []
    while heap:  # A gain can only shrink, so one that is still the best need not be looked past.
        at = heappop(heap)[1]
        sample, marks = choices[at]
        if gain := len(marks - covered):
            entry = -gain / (sample.work + _FLAT_WORK), at
            if heap and entry > heap[0]:
                heappush(heap, entry)
            else:
                covered |= marks
                cover.append(sample)
    return cover


def search(samples: Sequence[Sample], mutants: Sequence[Mutant], trier: Trier) -> list[Finding]:
    """For one fork. The witnesses do not depend on the order in which trials end."""
    ranked = _ranked(samples)
    findings = {mutant: Finding() for mutant in mutants}
    queues = {mutant: _candidates(mutant, ranked) for mutant in mutants}
    size = 1
    while queues:
        planned: defaultdict[int, list[Mutant]] = defaultdict(list)
        for mutant, queue in list(queues.items()):
            ranks = list(islice(queue, size)) if _is_open(findings[mutant]) else []
            for rank in ranks:
                planned[rank].append(mutant)
            if len(ranks) < size:
                del queues[mutant]
        _play({ranked[rank]: planned[rank] for rank in sorted(planned)}, findings, trier)
        size *= _GROWTH
    return list(findings.values())


def _play(plan: dict[Sample, list[Mutant]], findings: dict[Mutant, Finding], trier: Trier) -> None:
    """One round. It goes case by case, so that a test is read once for all its mutants."""
    turns = {sample: turn for turn, sample in enumerate(plan)}
    trials = (
        Trial(sample, still_open)
        for sample, mutants in plan.items()
        if (still_open := tuple(each for each in mutants if _is_open(findings[each])))
    )
    for (sample, mutants), answers in trier(trials):
        for mutant, (status, reason) in zip(mutants, answers, strict=True):
            finding = findings[mutant]
            if status is Status.FAIL:
                if finding.witness is None or turns[sample] < turns[finding.witness]:
                    finding.witness = sample
            elif status is not Status.PASS:
                finding.undecided[sample.id] = reason
                finding.lost += status is Status.TIMEOUT


def _is_open(finding: Finding) -> bool:
    return finding.witness is None and finding.lost < _MOST_LOST


def _cheapness(sample: Sample) -> tuple[int, str]:
    return sample.work, sample.id


def _ranked(samples: Sequence[Sample]) -> list[Sample]:
    """The cover, then one case of each kind, then the rest. Of each, the quick come first."""
    in_order = sorted(samples, key=_cheapness)
    kinds = {each.reach: each for each in reversed(in_order)}.values()
    tiers = (sorted(tier, key=_cheapness) for tier in (smallest_cover(kinds), kinds, in_order))
    return list(dict.fromkeys(sample for tier in tiers for sample in tier))


def _candidates(mutant: Mutant, ranked: Sequence[Sample]) -> Iterator[int]:
    """The rank of every case that the mutant could change.

    If the first few do not notice, those whose names have a word of the rule's go next.
    """
    meets = could_change(mutant)
    ranks = (rank for rank, sample in enumerate(ranked) if meets(sample.reach))
    yield from islice(ranks, 1 + _GROWTH)
    words = set(re.findall(r"[a-z]{3,}", mutant.rule.lower())) - _COMMON_WORDS
    yield from sorted(ranks, key=lambda at: -sum(word in ranked[at].id.lower() for word in words))


def could_change(mutant: Mutant) -> Callable[[Reach], object]:
    match mutant.path:
        case ("opcodes", int(byte), *_):
            return lambda reach: reach.opcodes[byte]
        case ("precompiles", address, *_):
            return lambda reach: any(met == address for met, _ in reach.precompiles)
    return lambda reach: mutant.rule in reach.fields
