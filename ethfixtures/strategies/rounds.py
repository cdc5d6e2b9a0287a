"""One round of differential testing: draw some tests, fill them, and verify them in batches."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import takewhile
from math import inf
from time import monotonic
from typing import NamedTuple

from attrs import Factory, define, evolve, frozen
from hypothesis import HealthCheck, Phase, Verbosity, given, seed, settings
from hypothesis import strategies as st

from ethfixtures.forks.fork import Consensus, Fork
from ethfixtures.forks.mainnet import MAINNET
from ethfixtures.models.state import StateTest
from ethfixtures.strategies.cases import state_rules, state_tests, transaction_tests
from ethfixtures.strategies.chains import blockchain_tests
from ethfixtures.strategies.values import weighted
from ethfixtures.strategies.wbft import wbft_chains
from ethfixtures.suite.causes.describing import size_of
from ethfixtures.suite.causes.stated import stated_cause
from ethfixtures.suite.shrinking import sole_case
from ethfixtures.suite.shrinking.search import FAULTY, Draft, Failure, Pair, Test, Trials
from ethfixtures.verifiers import dispatch
from ethfixtures.verifiers.results import Case, Result, Status

# Drawing a test costs as much as running twenty cases, so each is drawn with up to 27.
_VARIANTS = 3


class Finding(NamedTuple):
    failure: Failure
    pair: Pair  # With the roles swapped, if it is the reference that crashed.


@define
class Harvest:
    agreed: int = 0
    disagreed: int = 0
    obstacle: str = ""  # Why some case could not be compared.
    findings: dict[str, Finding] = Factory(dict)  # The smallest of each cause.

    def note(self, failure: Failure, pair: Pair) -> None:
        known = self.findings.get(failure.cause)
        if known is None or size_of(failure.test) < size_of(known.failure.test):
            self.findings[failure.cause] = Finding(failure, pair)


class _Item(NamedTuple):
    test: Test
    case: Case
    run: Callable[[], Result]


@frozen(slots=False)
class Rounds:
    pair: Pair
    forks: Sequence[Fork]
    format: str
    avoid: frozenset[str]

    def __call__(self, number: int, count: int, deadline: float = inf) -> Harvest:
        """`number` is the round's seed. The first failure of each kind in a test is looked into."""
        harvest, engine = Harvest(), self.pair.options.engine
        items = self._items(self.drawn(number, count), harvest, deadline)
        told: set[tuple[str, str]] = set()
        for test, case, run in engine.ahead(items, lambda item: item.run(), inf):
            result = run()
            if result.status is Status.PASS:
                harvest.agreed += 1
            elif result.status not in FAULTY:
                harvest.obstacle = result.reason
            else:
                harvest.disagreed += 1
                if (kind := (test.name, _stated(result))) not in told:
                    told.add(kind)
                    alone = sole_case(test, case)
                    # An engine whose answers vary has still disagreed once.
                    once = Failure(alone, result, _stated(result))
                    harvest.note(self.pair.failure(alone) or once, self.pair)
        return harvest

    def one_by_one(
        self, number: int, count: int, deadline: float, trials: Trials, swapped: Trials
    ) -> Harvest:
        """The same round, after it has hung or killed its worker, up to the case that did."""
        harvest = Harvest()
        for draft in takewhile(lambda _: monotonic() < deadline, self.drawn(number, count)):
            for judge in (trials, swapped):
                if isinstance(test := judge.filled(draft, self.format, False), str):
                    harvest.obstacle = f"{judge.pair.reference.name}: {test}"
                    continue
                for case in dispatch.cases(test):
                    if failure := judge.failure(sole_case(test, case)):
                        harvest.disagreed += 1
                        harvest.note(failure, judge.pair)
                        if failure.result.status is not Status.FAIL:
                            return harvest
                    else:
                        harvest.agreed += judge is trials
                break
        return harvest

    def _items(self, drafts: Sequence[Draft], harvest: Harvest, deadline: float) -> Iterator[_Item]:
        pair = self.pair
        for draft in takewhile(lambda _: monotonic() < deadline, drafts):
            if isinstance(test := pair.filled(draft, self.format, False), str):
                harvest.obstacle = f"{pair.reference.name}: {test}"
                self._swap_roles(draft, harvest)
                continue
            runner = dispatch.runner(test, pair.options)
            for case in dispatch.cases(test):
                yield _Item(test, case, partial(runner, case, pair.scheme))

    def _swap_roles(self, draft: Draft, harvest: Harvest) -> None:
        """Where the reference cannot fill a test, verifying it shows whether that is a crash."""
        pair = self.pair.swapped
        if not isinstance(test := pair.filled(draft, self.format, False), str):
            failures = (pair.failure(sole_case(test, case)) for case in dispatch.cases(test))
            if failure := next(filter(None, failures), None):
                harvest.disagreed += 1
                harvest.note(failure, pair)

    def drawn(self, number: int, count: int) -> list[Draft]:
        drafts: list[Draft] = []

        @seed(number)
        @settings(
            settings.get_profile("default"),
            max_examples=count,
            database=None,
            deadline=None,
            derandomize=False,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
            verbosity=Verbosity.quiet,
        )
        @given(self._drafts)
        def keep(draft: Draft) -> None:
            drafts.append(evolve(draft, name=f"generated_{len(drafts)}"))

        keep()
        return drafts

    @cached_property
    def _drafts(self) -> st.SearchStrategy[Draft]:
        return weighted(*((1, self._drafts_for(fork)) for fork in self.forks))

    def _drafts_for(self, fork: Fork) -> st.SearchStrategy[Draft]:
        avoid = self.avoid
        if self.format == "blockchain" and fork.consensus is Consensus.WBFT:
            return wbft_chains(fork, avoid=avoid, contracts=self.pair.options.contracts)
        if self.format == "blockchain":
            chains = blockchain_tests(fork, avoid=avoid, engine=None)
            return chains.map(lambda chain: evolve(chain, network=fork.name))
        if self.format == "transaction":
            return transaction_tests(fork, avoid=avoid, engine=None)
        rules = [rule for rule in state_rules(fork) if rule.name not in avoid]
        invalid = (state_tests(fork, breaking=rule, avoid=avoid, engine=None) for rule in rules)
        valid = state_tests(fork, variants=_VARIANTS, avoid=avoid, engine=None)
        tests = weighted((9, valid), (int(bool(rules)), st.one_of(*invalid)))
        # Under the next fork a test may break a rule, or meet an opcode, that is to be avoided.
        later = MAINNET[MAINNET.index(fork) + 1 :][:1] if fork in MAINNET and not avoid else ()
        names = [fork.name, *(each.name for each in later if each in self.forks)]
        return tests.map(partial(_under, names))


def _under(forks: Sequence[str], test: StateTest) -> StateTest:
    return evolve(test, post=dict.fromkeys(forks, ()))


def _stated(result: Result) -> str:
    return stated_cause(result.status, result.reason, result.mismatches)
