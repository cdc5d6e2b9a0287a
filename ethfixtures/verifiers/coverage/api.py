"""From cases to what they cover."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from attrs import frozen

from ethfixtures.forks.fork import Fork
from ethfixtures.forks.names import GivenForks, Own, fork_named
from ethfixtures.models.arguments import require
from ethfixtures.models.base import BaseFixture
from ethfixtures.models.value import Value
from ethfixtures.verifiers.coverage.mutants import Mutant, mutants_of
from ethfixtures.verifiers.coverage.search import (
    Answer,
    Finding,
    Trial,
    Trier,
    search,
    smallest_cover,
)
from ethfixtures.verifiers.coverage.targets import Mark, Target, marks_of, targets_of
from ethfixtures.verifiers.coverage.unnoticeable import excuse_for
from ethfixtures.verifiers.coverage.watching import Sample, Watcher
from ethfixtures.verifiers.dispatch import cases
from ethfixtures.verifiers.options import Options


@frozen(kw_only=True)
class Mutation(Value):
    """What became of one change to one rule."""

    rule: str
    change: str
    noticed_by: str = ""  # The id of a case that passes, and fails under the change.
    unnoticeable: str = ""  # Why no test could, if that is so.
    undecided: tuple[str, ...] = ()  # Where it gave neither a pass nor a failure, and why.

    @property
    def is_gap(self) -> bool:
        return not (self.noticed_by or self.unnoticeable)


@frozen(kw_only=True)
class Coverage(Value):
    """What the passing cases of one fork cover."""

    cases: int
    reach: Mapping[Target, int]  # How many cases reach each.
    mutations: tuple[Mutation, ...] | None = None  # None unless they were asked for.

    @property
    def reached(self) -> tuple[str, ...]:
        return tuple(target.name for target, count in self.reach.items() if count)

    @property
    def unreached(self) -> tuple[str, ...]:
        return tuple(target.name for target, count in self.reach.items() if not count)

    @property
    def rules(self) -> Mapping[str, Sequence[Mutation]]:
        rules = defaultdict(list)
        for each in self.mutations or ():
            rules[each.rule].append(each)
        return dict(rules)

    @property
    def noticed(self) -> tuple[str, ...]:
        """The rules of which each change is noticed, if it can be."""
        return tuple(
            rule
            for rule, changes in self.rules.items()
            if any(each.noticed_by for each in changes) and not any(each.is_gap for each in changes)
        )

    @property
    def unnoticed(self) -> tuple[str, ...]:
        """All other rules, the unnoticeable among them."""
        noticed = set(self.noticed)
        return tuple(rule for rule in self.rules if rule not in noticed)

    @property
    def unnoticeable(self) -> Mapping[str, str]:
        """The rules of which no test could notice any change, and why."""
        return {
            rule: changes[0].unnoticeable
            for rule, changes in self.rules.items()
            if all(each.unnoticeable and not each.noticed_by for each in changes)
        }

    @property
    def score(self) -> tuple[int, int]:
        """How many rules are noticed, of those that can be; without mutations, what is reached."""
        if self.mutations is None:
            return len(self.reached), len(self.reach)
        return len(self.noticed), len(self.rules) - len(self.unnoticeable)

    @property
    def percent(self) -> float:
        done, possible = self.score
        return 100 * done / possible if possible else 100.0


def coverage(
    fixtures: BaseFixture | Iterable[BaseFixture],
    *,
    mutate: bool = False,
    since: Fork | str | None = None,
    forks: GivenForks = (),
    any_reason: bool = False,
) -> dict[str, Coverage]:
    """By fork, what the passing cases reach and, with `mutate`, which wrong rules they notice.

    `since` keeps to what differs from that fork. `forks` are your own. It is pure.
    """
    options, watcher = Options(forks=forks, any_reason=any_reason), Watcher(notes_fields=mutate)
    earlier = fork_named(since, options.forks) if isinstance(since, str) else since
    require("since", earlier, Fork | None, "a Fork or its name")
    tests: dict[Sample, BaseFixture] = {}
    samples = []
    for test in [fixtures] if isinstance(fixtures, BaseFixture) else fixtures:
        require("fixtures", test, BaseFixture, "loaded fixtures, such as `load` gives")
        survey = watcher.surveyor(test, options)
        for case in cases(test):
            if sample := survey(case, None)[1]:
                while sample in tests:  # Tests that were made in memory may share a name.
                    sample = sample._replace(work=sample.work + 1)
                samples.append(sample)
                if mutate:
                    tests[sample] = test

    def trier(trials: Iterator[Trial]) -> Iterator[tuple[Trial, list[Answer]]]:
        return ((each, answers(watcher, tests[each.sample], options, each)) for each in trials)

    return assess(samples, options.forks, earlier, trier if mutate else None)


def answers(watcher: Watcher, test: BaseFixture, options: Options, trial: Trial) -> list[Answer]:
    attempt, sample = watcher.trier(test, options), trial.sample
    results = (attempt(sample.case, sample.work, mutant) for mutant in trial.mutants)
    return [Answer(each.status, each.reason) for each in results]


def by_fork(samples: Iterable[Sample]) -> dict[str, list[Sample]]:
    groups = defaultdict(list)
    for sample in samples:
        groups[sample.reach.fork].append(sample)
    return groups


def assess(
    samples: Iterable[Sample], own: Own, since: Fork | None, trier: Trier | None
) -> dict[str, Coverage]:
    return {
        name: _coverage(fork_named(name, own), group, since, trier)
        for name, group in by_fork(samples).items()
    }


def _coverage(
    fork: Fork, samples: Sequence[Sample], since: Fork | None, trier: Trier | None
) -> Coverage:
    counts: Counter[Mark] = Counter()
    for reach, count in Counter(each.reach for each in samples).items():
        for mark in marks_of(reach):
            counts[mark] += count
    reached = {target: counts[mark] for mark, target in targets_of(fork, since, set(counts))}
    if trier is None:
        return Coverage(cases=len(samples), reach=reached)
    mutants = mutants_of(fork, since)
    found = zip(mutants, search(samples, mutants, trier), strict=True)
    mutations = tuple(_mutation(mutant, finding, fork) for mutant, finding in found)
    return Coverage(cases=len(samples), reach=reached, mutations=mutations)


def _mutation(mutant: Mutant, finding: Finding, fork: Fork) -> Mutation:
    undecided = () if finding.witness else sorted(finding.undecided.items())
    return Mutation(
        rule=mutant.rule,
        change=mutant.change,
        noticed_by=finding.witness.id if finding.witness else "",
        unnoticeable=excuse_for(mutant, fork),
        undecided=tuple(f"{id_}: {reason}" for id_, reason in undecided),
    )


def smallest_subset(samples: Iterable[Sample], forks: Mapping[str, Coverage]) -> set[str]:
    """The ids of a few quick cases that reach and notice all that the samples do."""
    covers = {each.id for group in by_fork(samples).values() for each in smallest_cover(group)}
    mutations = (each for found in forks.values() for each in found.mutations or ())
    return covers | {each.noticed_by for each in mutations if each.noticed_by}
